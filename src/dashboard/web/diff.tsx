import parseDiff from 'parse-diff';
import type { VNode } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Finding } from '../../board/answers';
import type { Diff } from '../../runs/diff';
import { Problem, Tag } from './parts';
import { useData } from './server';
import { t } from './words';

/** Lines are drawn a block at a time, as they come near the screen, so a huge diff cannot freeze the page. */
const BLOCK_LINES = 200;
/** As in style.css. */
const LINE_HEIGHT_PX = 20;

interface Line {
  kind: 'add' | 'del' | 'normal' | 'hunk';
  before?: number;
  after?: number;
  text: string;
  findings?: Finding[];
}

export const FindingNote = ({ finding: { severity, file, line, issue, fix } }: { finding: Finding }): VNode => (
  <div class="finding">
    <Tag tone={severity === 'high' ? 'bad' : 'warn'}>{severity}</Tag>{' '}
    {file && <code>{line ? `${file}:${line}` : file}</code>} {issue}
    {fix && <div class="quiet">→ {fix}</div>}
  </div>
);

export function DiffView({ url, version, findings }: { url: string; version: string; findings: Finding[] }): VNode {
  const { data, error } = useData<Diff>(url, version);
  const files = useMemo(() => data?.files.map((file) => toLines(file, findings)), [data, JSON.stringify(findings)]);
  const placed = new Set(files?.flatMap((file) => file.placed));
  return (
    <div class="diff">
      <Problem text={error} />
      {(files || error) &&
        findings
          .filter(({ issue }) => !placed.has(issue))
          .map((finding) => <FindingNote key={finding.issue} finding={finding} />)}
      {files?.map(({ path, lines, added, removed }) => (
        <details key={path} open>
          <summary>
            <code>{path}</code> <span class="added">+{added}</span> <span class="removed">−{removed}</span>
          </summary>
          <div class="lines">
            {Array.from({ length: Math.ceil(lines.length / BLOCK_LINES) }, (_, at) => (
              <Block key={at} lines={lines} from={at * BLOCK_LINES} />
            ))}
          </div>
        </details>
      ))}
      {data?.leftOut.slice(0, 100).map(({ path, reason }) => (
        <p key={path} class="quiet">{`${t('leftOut')}: ${path} (${reason})`}</p>
      ))}
    </div>
  );
}

function toLines({ path, text }: Diff['files'][number], findings: Finding[]) {
  const parsed = parseDiff(text);
  const lines = parsed
    .flatMap(({ chunks }) => chunks)
    .flatMap(({ content, changes }): Line[] => [
      { kind: 'hunk', text: content },
      ...changes.map((change): Line => {
        // "\ No newline at end of file" is given the number of the line above it.
        if (change.content.startsWith('\\')) return { kind: 'hunk', text: change.content };
        if (change.type === 'normal')
          return { kind: 'normal', before: change.ln1, after: change.ln2, text: change.content };
        return { kind: change.type, [change.type === 'add' ? 'after' : 'before']: change.ln, text: change.content };
      }),
    ]);
  const placed: string[] = [];
  // Reviewers name a file from the repository's top, from cd, or in full.
  for (const finding of findings.filter(
    ({ file }) => file && (`/${path}`.endsWith(`/${file}`) || file.endsWith(`/${path}`)),
  )) {
    const line = finding.line && lines.find(({ after }) => after === finding.line);
    if (!line) continue;
    line.findings = [...(line.findings ?? []), finding];
    placed.push(finding.issue);
  }
  const sum = (kind: Line['kind']): number => lines.filter((line) => line.kind === kind).length;
  return { path, lines, placed, added: sum('add'), removed: sum('del') };
}

function Block({ lines: all, from }: { lines: Line[]; from: number }): VNode {
  const lines = all.slice(from, from + BLOCK_LINES);
  const element = useRef<HTMLDivElement>(null);
  const [isNear, setNear] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setNear(entries.at(-1)?.isIntersecting ?? false), {
      root: element.current?.closest('main'),
      rootMargin: '1500px',
      scrollMargin: '1500px',
    } as IntersectionObserverInit);
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  // A finding changes the height, so its block is always drawn.
  const isDrawn = isNear || lines.some(({ findings }) => findings);
  return (
    <div ref={element} class="block" style={{ minHeight: `${lines.length * LINE_HEIGHT_PX}px` }}>
      {isDrawn &&
        lines.map(({ kind, before, after, text, findings }, at) => (
          <div key={at}>
            <div class={`line ${kind}`}>
              <span>{before}</span>
              <span>{after}</span>
              <code>{text.slice(0, 2000)}</code>
            </div>
            {findings?.map((finding) => (
              <FindingNote key={finding.issue} finding={finding} />
            ))}
          </div>
        ))}
    </div>
  );
}

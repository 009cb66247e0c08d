import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Diff } from '../../runs/diff';
import { arrangeDiff, type FileDiff, type Finding, type Line } from './diff-model';
import { count } from './format';
import { LazyList } from './lazy-list';
import { Markdown } from './markdown';
import { Badge, Problem, Tag } from './parts';
import { inWords } from './phrases';
import { useRunContext } from './run-context';
import { apiUrl, useData } from './server';
import { t } from './words';

/** As in views.css. */
const LINE_HEIGHT_PX = 20;
const SMALL_DIFF_LINES = 500;
const MAX_LINE_CHARS = 2000;

export const FindingNote = ({ finding: { severity, file, line, issue, fix, by } }: { finding: Finding }): VNode => (
  <div class="finding">
    <span class="meta">
      <Badge word={severity} />
      {file && <code>{line ? `${file}:${line}` : file}</code>}
      {by?.join(', ')}
    </span>
    <Markdown text={issue} />
    {fix && (
      <div class="quiet">
        <Markdown text={`→ ${fix}`} />
      </div>
    )}
  </div>
);

export const Findings = ({ findings }: { findings: Finding[] }): VNode => (
  <>
    {findings.map((finding, at) => (
      <FindingNote key={at} finding={finding} />
    ))}
  </>
);

interface Props {
  task?: string;
  round?: number;
  version: string;
  findings: Finding[];
}

export function DiffView({ task, round, version, findings }: Props): VNode {
  const { path, run } = useRunContext();
  const { data, error } = useData<Diff>(apiUrl([...path, 'diff'], { task, round }), version);
  const arranged = useMemo(() => data && arrangeDiff(data, findings, run.folder), [data, JSON.stringify(findings)]);
  // Then it is drawn whole, so that the browser's own search finds every line.
  const isSmall = (arranged?.files.reduce((sum, { lines }) => sum + lines.length, 0) ?? 0) <= SMALL_DIFF_LINES;
  return (
    <div class="diff">
      <Problem text={error} />
      <Findings findings={arranged?.elsewhere ?? (error ? findings : [])} />
      {arranged?.files.map((file) => (
        <FileView key={file.path} file={file} task={task} isSmall={isSmall} />
      ))}
      {data?.leftOut.slice(0, 100).map(({ path: name, reason }) => (
        <p key={name} class="quiet">{`${t('leftOut')}: ${name} (${inWords(reason)})`}</p>
      ))}
    </div>
  );
}

function FileView({ file, task, isSmall }: { file: FileDiff; task?: string; isSmall: boolean }): VNode {
  const { path, lines, added, removed, status, modes } = file;
  const { commentOn } = useRunContext();
  const draw = (line: Line, at: number): VNode => (
    <div key={at}>
      <div class={`line ${line.kind}`}>
        <span>{line.before}</span>
        <span>{line.after}</span>
        {commentOn && line.kind !== 'hunk' ? (
          <button
            type="button"
            aria-label={`${t('comment')} ${path}:${line.after ?? line.before}`}
            title={t('comment')}
            onClick={() => commentOn(task, path, line)}
          />
        ) : (
          <i />
        )}
        <code>
          {line.text.slice(0, MAX_LINE_CHARS)}
          {line.text.length > MAX_LINE_CHARS && (
            <Tag tone="warn">{`… ${t('cutChars', count(line.text.length - MAX_LINE_CHARS))}`}</Tag>
          )}
        </code>
      </div>
      {line.findings && <Findings findings={line.findings} />}
    </div>
  );
  return (
    <details open>
      <summary>
        <code>{path}</code> <span class="added">+{added}</span> <span class="removed">−{removed}</span>{' '}
        {status && <Badge word={status} />}
        {modes && <Tag tone="warn">{t('modeChanged', modes)}</Tag>}
      </summary>
      <div class="lines">
        <Findings findings={file.findings} />
        <LazyList
          rows={lines}
          rowHeightPx={LINE_HEIGHT_PX}
          draw={draw}
          isPinned={({ findings }) => isSmall || findings !== undefined}
        />
      </div>
    </details>
  );
}

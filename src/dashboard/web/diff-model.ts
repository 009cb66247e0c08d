// A diff as rows to draw, with each finding at its place.
import parseDiff from 'parse-diff';
import type { Review } from '../../board/events';
import type { Diff } from '../../runs/diff';

export type Finding = Review['findings'][number];

export interface Line {
  kind: 'add' | 'del' | 'normal' | 'hunk';
  before?: number;
  after?: number;
  text: string;
  findings?: Finding[];
}

export interface FileDiff {
  path: string;
  lines: Line[];
  /** Those about a line that the diff does not show, or about none. */
  findings: Finding[];
  added: number;
  removed: number;
  status?: 'added' | 'deleted';
  modes?: string;
}

/** `folder` is `cd`, from the repository's top. `elsewhere` has the findings about no file of the diff. */
export function arrangeDiff(
  diff: Diff,
  findings: Finding[],
  folder: string,
): { files: FileDiff[]; elsewhere: Finding[] } {
  const files = diff.files.map(toFileDiff);
  const elsewhere: Finding[] = [];
  for (const finding of findings) {
    const file = fileNamed(files, finding.file ?? '', folder);
    const line = finding.line ? file?.lines.find(({ after }) => after === finding.line) : undefined;
    if (line) line.findings = [...(line.findings ?? []), finding];
    else (file?.findings ?? elsewhere).push(finding);
  }
  return { files, elsewhere };
}

/** Reviewers name a file from the repository's top, from `cd`, in full, or as the diff does. A guess must be the only one. */
function fileNamed(files: FileDiff[], name: string, folder: string): FileDiff | undefined {
  const spelled = name
    .trim()
    .replaceAll('\\', '/')
    .replace(/(?::\d+)+$/, '')
    .replace(/(?<=^|\/)(?:\.\/)+/g, '');
  const exact = [spelled, `${folder}/${spelled}`, spelled.replace(/^[ab]\//, '')]
    .map((wanted) => files.find(({ path }) => path === wanted))
    .find(Boolean);
  if (exact) return exact;
  if (/^(?:[A-Za-z]:)?\//.test(spelled)) {
    return files.filter(({ path }) => spelled.endsWith(`/${path}`)).sort((a, b) => b.path.length - a.path.length)[0];
  }
  const [only, ...others] = files.filter(({ path }) => path.endsWith(`/${spelled}`));
  return others.length === 0 ? only : undefined;
}

function toFileDiff({ path, text }: Diff['files'][number]): FileDiff {
  const chunks = parseDiff(text).flatMap((file) => file.chunks);
  const lines = chunks.flatMap(({ content, changes }): Line[] => [
    { kind: 'hunk', text: content },
    ...changes.map(toLine),
  ]);
  const header = text.split('\n', 4).join('\n');
  const [, oldMode, newMode] = /^old mode \d+(\d{3})\nnew mode \d+(\d{3})$/m.exec(header) ?? [];
  const count = (kind: Line['kind']): number => lines.filter((line) => line.kind === kind).length;
  const statuses = { new: 'added', deleted: 'deleted' } as const;
  const change = /^(new|deleted) file mode/m.exec(header)?.[1] as keyof typeof statuses | undefined;
  return {
    path,
    lines,
    findings: [],
    added: count('add'),
    removed: count('del'),
    status: change && statuses[change],
    modes: oldMode && `${oldMode} → ${newMode}`,
  };
}

function toLine(change: parseDiff.Change): Line {
  const { content: text } = change;
  // "\ No newline at end of file" is given the number of the line above it.
  if (text.startsWith('\\')) return { kind: 'hunk', text };
  if (change.type === 'normal') return { kind: 'normal', before: change.ln1, after: change.ln2, text };
  return { kind: change.type, [change.type === 'add' ? 'after' : 'before']: change.ln, text };
}

import { type Git, runGit, showPath } from './git';
import { diffTrees, type TreeChange } from './trees';

export interface PatchLimits {
  maxChars: number;
  maxFileChars: number;
  maxFiles: number;
}

export interface PatchRange {
  from: string;
  to: string;
  /** Only paths that start with this. */
  under?: string;
  /** Put before each path, for a submodule's. */
  prefix?: string;
}

export interface Patch {
  /** Each file's part of the diff, by path. */
  files: { path: string; text: string }[];
  changes: TreeChange[];
  leftOut: { path: string; reason: string }[];
}

/** Far above what the limits let through. It only spares git from diffing what would be dropped anyway. */
const MAX_BLOB_BYTES = 20 * 1024 * 1024;
const BATCH_FILES = 50;

/** A unified diff within limits, smallest changes first, so that one generated file cannot crowd out the rest. */
export async function boundedPatch(
  git: Git,
  { from, to, under = '', prefix = '' }: PatchRange,
  limits: PatchLimits,
): Promise<Patch> {
  const changes = (await diffTrees(git, from, to)).filter(({ path }) => showPath(path).startsWith(under));
  const sizes = await blobSizes(git, changes);
  const leftOut: Patch['leftOut'] = [];
  const leave = ({ path }: TreeChange, reason: string): void =>
    void leftOut.push({ path: prefix + showPath(path), reason });
  const wanted: TreeChange[] = [];
  for (const change of changes.toSorted((a, b) => a.added + a.removed - (b.added + b.removed))) {
    const [before = 0, after = 0] = [change.from, change.to].map(({ id }) => sizes.get(id));
    if (change.isBinary) leave(change, 'binary');
    else if (showPath(change.path).includes('\ufffd')) leave(change, 'its name is not UTF-8');
    else if (Math.abs(after - before) > limits.maxFileChars || after > MAX_BLOB_BYTES) leave(change, 'too large');
    else if (wanted.length >= limits.maxFiles) leave(change, 'no room');
    else wanted.push(change);
  }

  const parts: [string, string][] = [];
  let room = limits.maxChars;
  for (let start = 0; start < wanted.length; start += BATCH_FILES) {
    const batch = wanted.slice(start, start + BATCH_FILES);
    const patches = room > 0 ? await filePatches(git, { from, to, prefix }, batch) : new Map<string, string>();
    for (const change of batch) {
      const text = patches.get(change.path) ?? '';
      if (text.length > limits.maxFileChars) leave(change, 'too large');
      else if (!text || text.length > room) leave(change, 'no room');
      else parts.push([change.path, text]);
      if (text.length <= limits.maxFileChars) room -= text.length;
    }
  }
  const files = parts
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([path, text]) => ({ path: prefix + showPath(path), text }));
  // The surprising reasons first, since a long list is cut.
  leftOut.sort((a, b) => Number(a.reason === 'no room') - Number(b.reason === 'no room'));
  return { files, changes, leftOut };
}

async function blobSizes(git: Git, changes: TreeChange[]): Promise<Map<string, number>> {
  const input = changes.map(({ from, to }) => `${from.id}\n${to.id}\n`).join('');
  const output = await runGit(git, ['cat-file', '--batch-check=%(objectname) %(objectsize)'], { input });
  const rows = output
    .toString()
    .split('\n')
    .map((line) => line.split(' '));
  return new Map(rows.map(([id = '', size]) => [id, Number(size) || 0]));
}

async function filePatches(
  git: Git,
  { from, to, prefix }: PatchRange,
  batch: TreeChange[],
): Promise<Map<string, string>> {
  const literal = { ...git, flags: [...(git.flags ?? []), '--literal-pathspecs'] };
  const flags = ['-r', '-z', '--raw', '-p', '--no-renames', '--no-ext-diff', '--no-textconv', '--no-color'];
  const output = await runGit(literal, [
    'diff-tree',
    ...flags,
    `--src-prefix=a/${prefix}`,
    `--dst-prefix=b/${prefix}`,
    from,
    to,
    '--',
    ...batch.map(({ path }) => showPath(path)),
  ]);
  // The raw list names the files in the order of the patches that follow it.
  const split = output.indexOf('\0\0');
  const paths = output
    .toString('latin1', 0, split)
    .split('\0')
    .filter((_field, at) => at % 2 === 1);
  const patches: string[] = [];
  const header = (patch = ''): string => patch.slice(0, patch.indexOf('\n'));
  for (const patch of output.toString('utf8', split + 2).split(/(?<=\n)(?=diff --git )/)) {
    // A file that became a link has two patches.
    patches.push(header(patches.at(-1)) === header(patch) ? `${patches.pop()}${patch}` : patch);
  }
  return new Map(paths.map((path, at) => [path, patches[at] ?? '']));
}

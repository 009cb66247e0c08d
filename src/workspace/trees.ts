import { type BytePath, type Git, gitLine, joinNul, runGit, splitNul, withIndex } from './git';
import { withTempPath } from './repo';

export interface Blob {
  mode: string;
  id: string;
}

export interface BlobChange {
  path: BytePath;
  from: Blob;
  to: Blob;
}

export interface TreeChange extends BlobChange {
  status: 'added' | 'modified' | 'deleted';
  /** Lines. A binary file has none. */
  added: number;
  removed: number;
  isBinary: boolean;
}

/** A rename is a deletion and an addition, so that neither half can hide from a scope. */
export async function diffTrees(git: Git, from: string, to: string): Promise<TreeChange[]> {
  if (from === to) return [];
  const fields = splitNul(await runGit(git, ['diff-tree', '-r', '-z', '--no-renames', '--raw', '--numstat', from, to]));
  // Two fields for each path's raw entry, and then one for each path's counts.
  const count = fields.length / 3;
  return Array.from({ length: count }, (_, at) => {
    const [fromMode = '', toMode = '', fromId = '', toId = '', letter] = (fields[2 * at] ?? '').slice(1).split(' ');
    const [added, removed] = (fields[2 * count + at] ?? '').split('\t');
    return {
      path: fields[2 * at + 1] ?? '',
      status: letter === 'A' ? 'added' : letter === 'D' ? 'deleted' : 'modified',
      from: { mode: fromMode, id: fromId },
      to: { mode: toMode, id: toId },
      added: Number(added) || 0,
      removed: Number(removed) || 0,
      isBinary: added === '-',
    };
  });
}

export const SUBMODULE_MODE = '160000';
export const LINK_MODE = '120000';

/** Git gives the missing side of a change this mode. */
export const isAbsent = ({ mode }: Blob): boolean => Number(mode) === 0;
export const isSameBlob = (a: Blob, b: Blob): boolean => a.mode === b.mode && a.id === b.id;
export const reversed = ({ path, from, to }: BlobChange): BlobChange => ({ path, from: to, to: from });
export const pathsOf = (changes: { path: BytePath }[]): BytePath[] => changes.map(({ path }) => path);

export async function listTree(git: Git, tree: string): Promise<Map<BytePath, Blob>> {
  const lines = splitNul(await runGit(git, ['ls-tree', '-r', '-z', '--full-tree', tree]));
  return new Map(
    lines.map((line) => {
      const tab = line.indexOf('\t');
      const [mode = '', , id = ''] = line.slice(0, tab).split(' ');
      return [line.slice(tab + 1), { mode, id }];
    }),
  );
}

/** `tree` with each of these paths set to its `to`, whatever was there. */
export async function setInTree(git: Git, tree: string, changes: Pick<BlobChange, 'path' | 'to'>[]): Promise<string> {
  if (changes.length === 0) return tree;
  return withTempPath(async (index) => {
    const indexed = withIndex(git, index);
    await runGit(indexed, ['read-tree', tree]);
    const removalsFirst = changes.toSorted((a, b) => Number(isAbsent(b.to)) - Number(isAbsent(a.to)));
    const input = joinNul(removalsFirst.map(({ path, to }) => `${to.mode} ${to.id}\t${path}`));
    await runGit(indexed, ['update-index', '--replace', '-z', '--index-info'], { input });
    return gitLine(indexed, ['write-tree']);
  });
}

export function commitTree(git: Git, tree: string, message: string, parent?: string): Promise<string> {
  return gitLine(git, ['commit-tree', '--no-gpg-sign', ...(parent ? ['-p', parent] : []), tree], message);
}

export interface Merge {
  /** With conflict markers in the files that conflict. */
  tree: string;
  conflicts: BytePath[];
}

/** Applies the change from `base` to `theirs` onto `ours`, in the object store alone. It needs git 2.38. */
export async function mergeTrees(git: Git, base: string, ours: string, theirs: string): Promise<Merge> {
  if (base === ours || ours === theirs) return { tree: theirs, conflicts: [] };
  if (base === theirs) return { tree: ours, conflicts: [] };
  // Before git 2.40 a merge base can be given only through ancestry.
  // A fixed date makes the ids, which label conflict markers, the same when a merge is repeated.
  const dated = { ...git, env: { ...git.env, GIT_AUTHOR_DATE: '@1 +0000', GIT_COMMITTER_DATE: '@1 +0000' } };
  const parent = await commitTree(dated, base, 'base');
  const sides = await Promise.all([ours, theirs].map((tree) => commitTree(dated, tree, 'side', parent)));
  const flags = ['--write-tree', '--name-only', '--no-messages', '-z'];
  const [tree = '', ...conflicts] = splitNul(await runGit(git, ['merge-tree', ...flags, ...sides], { codes: [0, 1] }));
  // Where a file meets a folder, git names the file after its side's commit.
  return { tree, conflicts: [...new Set(conflicts.map((path) => path.replace(/~[0-9a-f]{40,64}$/, '')))] };
}

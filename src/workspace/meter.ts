import { constants, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { type BytePath, type Git, joinNul, runGit, showPath, splitNul } from './git';
import { replayChanges } from './replay';
import { type Repo, withTempPath } from './repo';
import { lstat, parentOf } from './scan';
import { isIgnoreFile, type Snapshot, type Workspace } from './snapshot';
import { diffTrees, listTree, pathsOf, reversed, setInTree, type TreeChange } from './trees';

const EXECUTABLE = '100755';

export interface ChangedFile {
  path: string;
  status: TreeChange['status'];
  added: number;
  removed: number;
}

/** What some work did to a tree, and nothing that others did meanwhile. */
export interface Span {
  before: string;
  after: string;
  /** Permissions, before and after, where git's 644 and 755 do not say it all. */
  modes: { path: BytePath; before: number; after: number }[];
  /** Files that changed, but were too large or unreadable to copy. */
  uncopied: { path: BytePath; status: TreeChange['status'] }[];
}

export const emptySpan = (tree: string): Span => ({ before: tree, after: tree, modes: [], uncopied: [] });

/**
 * The same work, on a tree that others have changed since. Their changes join its starting point, but for those on top
 * of its own lines, which cannot be told apart from it.
 */
export async function rebaseSpan(git: Git, span: Span, now: string): Promise<Span> {
  const { tree: before } = await replayChanges(git, span.before, await diffTrees(git, span.after, now));
  return { ...span, before, after: now };
}

/** One span for some work, and the turn that followed it. */
export function extendSpan(span: Span, turn: Span): Span {
  const firstModes = new Map(span.modes.map(({ path, before }) => [path, before]));
  const modes = turn.modes.map((entry) => ({ ...entry, before: firstModes.get(entry.path) ?? entry.before }));
  return {
    before: span.before,
    after: turn.after,
    modes: lastByPath([...span.modes, ...modes]),
    uncopied: lastByPath([...span.uncopied, ...turn.uncopied]),
  };
}

const lastByPath = <Entry extends { path: BytePath }>(entries: Entry[]): Entry[] => [
  ...new Map(entries.map((entry) => [entry.path, entry])).values(),
];

/** What has changed since `start`. From a bare tree, as after a crash, only content and the executable bit count. */
export async function spanSince(
  workspace: Workspace,
  start: Snapshot | string,
  include: BytePath[] = [],
): Promise<Span> {
  const { git, repo } = workspace;
  const { tree: before, takenAtMs } = typeof start === 'string' ? { tree: start, takenAtMs: Date.now() } : start;
  const end = await workspace.snapshot({ keepIgnored: true, include });
  const changes = await diffTrees(git, before, end.tree);
  const revealed = await findRevealed(workspace, before, changes, takenAtMs);
  const after = await setInTree(git, end.tree, revealed.map(reversed));
  if (typeof start === 'string') return { ...emptySpan(before), after };

  const turn = { root: repo.root, start, end, changeAt: new Map(changes.map((change) => [change.path, change])) };
  return { before, after, modes: changedModes(turn), uncopied: changedUncopied(turn) };
}

interface Turn {
  root: string;
  start: Snapshot;
  end: Snapshot;
  changeAt: Map<BytePath, TreeChange>;
}

function changedModes({ root, start, end, changeAt }: Turn): Span['modes'] {
  const modes: Span['modes'] = [];
  for (const path of new Set([...start.modes.keys(), ...end.modes.keys()])) {
    const change = changeAt.get(path);
    const [oddBefore, oddAfter] = [start.modes.get(path), end.modes.get(path)];
    const wasRewritten = change !== undefined && change.status !== 'added';
    const wasOnlyChmodded = change === undefined && oddBefore !== oddAfter && lstat(root, path) !== undefined;
    if (!wasRewritten && !wasOnlyChmodded) continue;
    // Where git saw no change, both sides have the same executable bit.
    const isExecutable = ((oddBefore ?? oddAfter ?? 0) & constants.S_IXUSR) !== 0;
    const plainBefore = plainMode(change ? change.from.mode === EXECUTABLE : isExecutable);
    const plainAfter = plainMode(change ? change.to.mode === EXECUTABLE : isExecutable);
    modes.push({ path, before: oddBefore ?? plainBefore, after: oddAfter ?? plainAfter });
  }
  return modes;
}

const plainMode = (isExecutable: boolean): number => (isExecutable ? 0o755 : 0o644);

function changedUncopied({ root, start, end, changeAt }: Turn): Span['uncopied'] {
  const changed = Object.keys({ ...start.skipped, ...end.skipped }).filter(
    (path) => start.skipped[path] !== end.skipped[path],
  );
  return changed.map((path) => {
    if (!lstat(root, path)) return { path, status: 'deleted' };
    const isNew =
      !(path in start.skipped) && !changeAt.has(path) && (lstat(root, path)?.birthtimeMs ?? 0) > start.takenAtMs;
    return { path, status: isNew ? 'added' : 'modified' };
  });
}

/** Files that were there all along, and show only because the turn changed an ignore rule. Undo must not delete them. */
async function findRevealed(
  { repo, git }: Workspace,
  startTree: string,
  changes: TreeChange[],
  startMs: number,
): Promise<TreeChange[]> {
  if (!changes.some(({ path }) => isIgnoreFile(path))) return [];
  const old = changes.filter(
    ({ path, status }) => status === 'added' && (lstat(repo.root, path)?.birthtimeMs ?? 0) <= startMs,
  );
  if (old.length === 0) return [];
  return withTempPath(async (oldRules) => {
    mkdirSync(oldRules);
    for (const [path, { id }] of await listTree(git, startTree)) {
      if (!isIgnoreFile(path)) continue;
      const file = join(oldRules, showPath(path));
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, await runGit(git, ['cat-file', 'blob', id]));
    }
    const inOldRules = { ...git, cwd: oldRules, env: { ...git.env, GIT_WORK_TREE: oldRules } };
    const input = joinNul(old.map(({ path }) => `./${path}`));
    const ignored = new Set(
      splitNul(await runGit(inOldRules, ['check-ignore', '--no-index', '-z', '--stdin'], { input, codes: [0, 1] })),
    );
    return old.filter(({ path }) => ignored.has(`./${path}`));
  });
}

export async function spanChanges(
  { root, git }: Pick<Repo, 'root' | 'git'>,
  span: Span,
  cwd: string,
): Promise<ChangedFile[]> {
  const chmods = span.modes.filter(({ before, after }) => before !== after);
  const changes = [
    ...chmods.map(({ path }) => ({ path, status: 'modified' as const, added: 0, removed: 0 })),
    ...(await diffTrees(git, span.before, span.after)),
    ...span.uncopied.map((entry) => ({ ...entry, added: 0, removed: 0 })),
  ];
  return toChangedFiles(lastByPath(changes), root, cwd);
}

export function toChangedFiles(changes: ChangedFile[], root: string, cwd: string): ChangedFile[] {
  return changes.map(({ path, status, added, removed }) => ({
    path: relativePath(path, root, cwd),
    status,
    added,
    removed,
  }));
}

export const relativePath = (path: BytePath, root: string, cwd: string): string =>
  relative(cwd, join(root, showPath(path))).replaceAll(sep, '/');

/** The paths that a span changed, as far as its trees show. */
export const pathsChangedIn = async (
  git: Git,
  { before, after }: Pick<Span, 'before' | 'after'>,
): Promise<BytePath[]> => pathsOf(await diffTrees(git, before, after));

/** When a path last changed. For one that is gone, its folder tells. */
export function changedAtMs(root: string, path: BytePath): number {
  const stats = lstat(root, path);
  return stats || !path ? (stats?.ctimeMs ?? Date.now()) : changedAtMs(root, parentOf(path));
}

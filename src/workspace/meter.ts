import { constants, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { type BytePath, joinNul, runGit, showPath, splitNul } from './git';
import { withTempPath } from './repo';
import { lstat } from './scan';
import { isIgnoreFile, type Snapshot, type Workspace } from './snapshot';
import { diffTrees, mergeTrees, revertInTree, type TreeChange } from './trees';

const EXECUTABLE = '100755';

export interface ChangedFile {
  path: string;
  status: TreeChange['status'];
  added: number;
  removed: number;
}

/** What some turns did to a tree, and nothing that others did between them. It is all that undo needs. */
export interface Span {
  before: string;
  after: string;
  /** Permissions, before and after, where git's 644 and 755 do not say it all. */
  modes: { path: BytePath; before: number; after: number }[];
  /** Files that changed, but were too large or unreadable to copy. */
  uncopied: { path: BytePath; status: TreeChange['status'] }[];
}

export const emptySpan = (tree: string): Span => ({ before: tree, after: tree, modes: [], uncopied: [] });

/** Snapshots the tree before a turn. What others changed since `span` ended joins its starting point. */
export async function beginTurn(workspace: Workspace, span?: Span): Promise<{ span: Span; start: Snapshot }> {
  const start = await workspace.snapshot();
  if (!span) return { start, span: emptySpan(start.tree) };
  const { git } = workspace;
  const { tree, conflicts } = await mergeTrees(git, span.after, span.before, start.tree);
  // An edit on top of the worker's own lines cannot be told apart from them.
  const isTangled = ({ path }: TreeChange): boolean =>
    conflicts.some((name) => path === name || path.startsWith(`${name}/`) || path.startsWith(`${name}~`));
  const tangled = conflicts.length > 0 ? (await diffTrees(git, span.before, tree)).filter(isTangled) : [];
  return { start, span: { ...span, before: await revertInTree(git, tree, tangled), after: start.tree } };
}

/** Snapshots the tree after a turn. Without `start`, as after a crash, only content and the executable bit count. */
export async function endTurn(workspace: Workspace, span: Span, start?: Snapshot): Promise<Span> {
  const end = await workspace.snapshot({ keepIgnored: true });
  const changes = await diffTrees(workspace.git, span.after, end.tree);
  const revealed = await findRevealed(workspace, span.after, changes, start?.takenAtMs ?? Date.now());
  const after = await revertInTree(workspace.git, end.tree, revealed);
  if (!start) return { ...span, after };

  const turn = {
    root: workspace.repo.root,
    start,
    end,
    changeAt: new Map(changes.map((change) => [change.path, change])),
  };
  return {
    before: span.before,
    after,
    modes: modesAfter(turn, span.modes),
    uncopied: uncopiedAfter(turn, span.uncopied),
  };
}

interface Turn {
  root: string;
  start: Snapshot;
  end: Snapshot;
  changeAt: Map<BytePath, TreeChange>;
}

function modesAfter({ root, start, end, changeAt }: Turn, earlier: Span['modes']): Span['modes'] {
  const modes = new Map(earlier.map((entry) => [entry.path, entry]));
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
    modes.set(path, {
      path,
      before: modes.get(path)?.before ?? oddBefore ?? plainBefore,
      after: oddAfter ?? plainAfter,
    });
  }
  return [...modes.values()];
}

const plainMode = (isExecutable: boolean): number => (isExecutable ? 0o755 : 0o644);

function uncopiedAfter({ root, start, end, changeAt }: Turn, earlier: Span['uncopied']): Span['uncopied'] {
  const uncopied = new Map(earlier.map((entry) => [entry.path, entry]));
  for (const path of Object.keys({ ...start.skipped, ...end.skipped })) {
    if (start.skipped[path] === end.skipped[path]) continue;
    const existed = path in start.skipped || changeAt.has(path);
    if (!existed) uncopied.set(path, { path, status: 'added' });
    else uncopied.set(path, { path, status: lstat(root, path) ? 'modified' : 'deleted' });
  }
  return [...uncopied.values()];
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
    for (const entry of splitNul(await runGit(git, ['ls-tree', '-r', '-z', startTree])).filter((e) =>
      isIgnoreFile(e.replace('\t', '/')),
    )) {
      const file = join(oldRules, showPath(entry.slice(entry.indexOf('\t') + 1)));
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, await runGit(git, ['cat-file', 'blob', entry.split(/\s/)[2] ?? '']));
    }
    const inOldRules = { ...git, cwd: oldRules, env: { ...git.env, GIT_WORK_TREE: oldRules } };
    const input = joinNul(old.map(({ path }) => `./${path}`));
    const ignored = new Set(
      splitNul(await runGit(inOldRules, ['check-ignore', '--no-index', '-z', '--stdin'], { input, codes: [0, 1] })),
    );
    return old.filter(({ path }) => ignored.has(`./${path}`));
  });
}

export async function spanChanges({ repo, git }: Workspace, span: Span, cwd: string): Promise<ChangedFile[]> {
  const chmods = span.modes.filter(({ before, after }) => before !== after);
  const changes = [
    ...chmods.map(({ path }) => ({ path, status: 'modified' as const, added: 0, removed: 0 })),
    ...(await diffTrees(git, span.before, span.after)),
    ...span.uncopied.map((entry) => ({ ...entry, added: 0, removed: 0 })),
  ];
  return toChangedFiles([...new Map(changes.map((change) => [change.path, change])).values()], repo.root, cwd);
}

export function toChangedFiles(changes: ChangedFile[], root: string, cwd: string): ChangedFile[] {
  return changes.map(({ path, status, added, removed }) => ({
    path: relativePath(path, root, cwd),
    status,
    added,
    removed,
  }));
}

const relativePath = (path: BytePath, root: string, cwd: string): string =>
  relative(cwd, join(root, showPath(path))).replaceAll(sep, '/');

import { accessSync, chmodSync, constants, readdirSync } from 'node:fs';
import { type BytePath, type Git, GitError, joinNul, onDisk, runGit, showPath, showPaths, withIndex } from './git';
import { withTempPath } from './repo';
import { foldersOf, lstat, parentOf } from './scan';
import { foldCase, spellingOnDisk } from './spelling';
import { diffTrees, pathsOf, setInTree, type TreeChange } from './trees';

/** The files as they are now. Those in `leftOut` may differ from the tree, so they must not be written. */
interface Current {
  tree: string;
  leftOut: BytePath[];
}

/** Turns the files into the tree `wanted`, whole or not at all. `beforeWriting` is the last moment to call it off. */
export async function writeTree(
  git: Git,
  current: Current,
  wanted: string,
  beforeWriting?: () => Promise<void>,
): Promise<{ conflicts: BytePath[] }> {
  const changes = await diffTrees(git, current.tree, wanted);
  const leftOut = new Set(current.leftOut);
  const conflicts = [...pathsOf(changes).filter((path) => leftOut.has(path)), ...findObstacles(git, changes)];
  if (conflicts.length > 0) return { conflicts: [...new Set(conflicts)] };
  checkWritable(git.cwd, changes);
  checkDeletable(git.cwd, changes);
  await beforeWriting?.();
  const added = new Set(pathsOf(changes.filter(({ status }) => status === 'added')).map(foldCase));
  const oldSpellings = changes.filter(({ path, status }) => status === 'deleted' && added.has(foldCase(path)));
  if (oldSpellings.length === 0) await writeChanges(git, current.tree, wanted, changes);
  else await writeRespelt(git, current.tree, wanted, oldSpellings);
  return { conflicts };
}

/** Where the file system ignores case, git takes a file's old spelling for an obstacle to its new one. So that goes first. */
async function writeRespelt(git: Git, current: string, wanted: string, oldSpellings: TreeChange[]): Promise<void> {
  const write = async (from: string, to: string): Promise<void> =>
    writeChanges(git, from, to, await diffTrees(git, from, to));
  const between = await setInTree(git, current, oldSpellings);
  await write(current, between);
  try {
    await write(between, wanted);
  } catch (error) {
    await write(between, current);
    throw error;
  }
}

/** Ignored files that stand where a new file goes. Git would overwrite them, and no snapshot has them. */
function findObstacles(git: Git, changes: TreeChange[]): BytePath[] {
  const leaving = new Set(pathsOf(changes.filter(({ status }) => status === 'deleted')));
  // Where the file system ignores case, a file that is leaving answers to its new spelling too.
  const spell = spellingOnDisk(git.cwd);
  const isInTheWay = (path: BytePath): boolean => {
    const stats = lstat(git.cwd, path);
    if (!stats) return false;
    if (stats.isDirectory())
      return readdirSync(onDisk(git.cwd, path), 'latin1').some((name) => isInTheWay(`${path}/${name}`));
    return !leaving.has(spell(path));
  };
  const isBlocked = (path: BytePath): boolean =>
    isInTheWay(foldersOf(path).find((folder) => !lstat(git.cwd, folder)?.isDirectory()) ?? path);
  return pathsOf(changes.filter(({ path, status }) => status === 'added' && isBlocked(path)));
}

/** Only the user's index knows a file that a sparse checkout leaves out, and we never write to that. */
function checkDeletable(root: string, changes: TreeChange[]): void {
  const missing = pathsOf(changes.filter(({ path, status }) => status === 'deleted' && !lstat(root, path)));
  if (missing.length === 0) return;
  throw new GitError(
    `${showPaths(missing)} cannot be deleted from outside the sparse checkout. First bring it in, with git sparse-checkout add`,
  );
}

async function writeChanges(git: Git, current: string, wanted: string, changes: TreeChange[]): Promise<void> {
  if (changes.length === 0) return;
  const existing = changes.filter(({ path, status }) => status !== 'added' && lstat(git.cwd, path));
  const oldFiles = existing.map((change) => ({ ...change, stats: lstat(git.cwd, change.path) }));
  await withTempPath(async (index) => {
    const indexed = withIndex(git, index);
    await runGit(indexed, ['read-tree', current]);
    // Git checks each file against `current` before it writes any, and for that it needs their stat data.
    await runGit(indexed, ['update-index', '--remove', '-z', '--stdin'], {
      input: joinNul(pathsOf(existing)),
    });
    await runGit(indexed, ['read-tree', '-m', '-u', '--dry-run', current, wanted]);
    try {
      await runGit(indexed, ['read-tree', '-m', '-u', current, wanted]);
    } catch (error) {
      // The disk filled half-way.
      await runGit(indexed, ['read-tree', wanted]);
      await runGit(indexed, ['update-index', '-q', '--refresh'], { codes: [0, 1] });
      await runGit(indexed, ['read-tree', '--reset', '-u', current]);
      throw new GitError(`${(error as Error).message}. Nothing was changed; check free disk space`);
    }
  });
  // Git writes each file anew, with 644 or 755.
  for (const { path, from, to, stats } of oldFiles) {
    if (stats?.isFile() && from.mode === to.mode) chmodSync(onDisk(git.cwd, path), stats.mode & 0o7777);
  }
}

/** Git only warns about a file that it cannot remove, and would leave the change half made. */
function checkWritable(root: string, changes: TreeChange[]): void {
  for (let folder of new Set(changes.map(({ path }) => parentOf(path)))) {
    while (folder && !lstat(root, folder)?.isDirectory()) folder = parentOf(folder);
    try {
      accessSync(onDisk(root, folder), constants.W_OK);
    } catch {
      throw new GitError(`the folder ${showPath(folder) || root} cannot be written`);
    }
  }
}

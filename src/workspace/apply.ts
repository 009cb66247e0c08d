import { accessSync, chmodSync, constants, readdirSync } from 'node:fs';
import { type BytePath, type Git, GitError, joinNul, onDisk, runGit, showPath, withIndex } from './git';
import { withTempPath } from './repo';
import { lstat, parentOf } from './scan';
import { diffTrees, mergeTrees, type TreeChange } from './trees';

export interface TreeEdit {
  /** The working tree as it is now. */
  current: string;
  /** The change to make is the one from this tree to the next. */
  from: string;
  to: string;
}

/** Makes a change in the working tree, whole or not at all, around whatever else has been edited. */
export async function applyToWorkingTree(
  git: Git,
  { current, from, to }: TreeEdit,
): Promise<{ conflicts: BytePath[] }> {
  const merge = await mergeTrees(git, from, current, to);
  if (merge.conflicts.length > 0) return merge;
  const changes = await diffTrees(git, current, merge.tree);
  const conflicts = findObstacles(git, changes);
  if (conflicts.length === 0) await writeChanges(git, current, merge.tree, changes);
  return { conflicts };
}

/** Ignored files that stand where a new file goes. Git would overwrite them, and no snapshot has them. */
function findObstacles(git: Git, changes: TreeChange[]): BytePath[] {
  const leaving = new Set(changes.filter(({ status }) => status === 'deleted').map(({ path }) => path));
  const isInTheWay = (path: BytePath): boolean => {
    const stats = lstat(git.cwd, path);
    if (!stats?.isDirectory()) return stats !== undefined && !leaving.has(path);
    return readdirSync(onDisk(git.cwd, path), 'latin1').some((name) => isInTheWay(`${path}/${name}`));
  };
  const isBlocked = (path: BytePath): boolean => {
    const folders: BytePath[] = [];
    for (let folder = parentOf(path); folder; folder = parentOf(folder)) folders.unshift(folder);
    const notFolder = folders.find((folder) => !lstat(git.cwd, folder)?.isDirectory());
    return isInTheWay(notFolder ?? path);
  };
  return changes.filter(({ path, status }) => status === 'added' && isBlocked(path)).map(({ path }) => path);
}

async function writeChanges(git: Git, current: string, wanted: string, changes: TreeChange[]): Promise<void> {
  if (changes.length === 0) return;
  checkWritable(git.cwd, changes);
  const existing = changes.filter(({ status }) => status !== 'added');
  const oldFiles = existing.map((change) => ({ ...change, stats: lstat(git.cwd, change.path) }));
  await withTempPath(async (index) => {
    const indexed = withIndex({ ...git, flags: [...(git.flags ?? []), '-c', 'core.sparseCheckout=false'] }, index);
    await runGit(indexed, ['read-tree', current]);
    // Git checks each file against `current` before it writes any, and for that it needs their stat data.
    await runGit(indexed, ['update-index', '--remove', '-z', '--stdin'], {
      input: joinNul(existing.map(({ path }) => path)),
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

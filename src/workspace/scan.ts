import { accessSync, constants, lstatSync, type Stats } from 'node:fs';
import { type BytePath, type Git, GitError, gitLine, joinNul, onDisk, runGit, withIndex } from './git';
import type { Repo } from './repo';
import { spellingOnDisk } from './spelling';

export const MAX_FILE_BYTES = 100 * 1024 * 1024;
const MAX_SCAN_BYTES = 4 * 1024 ** 3;
const MAX_SCAN_FILES = 500_000;

/** What a look at the changed paths found. A path that is gone has no stats. */
export interface Scan {
  tree: string;
  looked: Map<BytePath, Stats | undefined>;
  /** Too large or unreadable, each with its signature. The tree has them as the index had, so none looks deleted. */
  skipped: Record<BytePath, string>;
}

/** Brings these paths of a private index up to date, and writes its tree. `add -A` would stop at one odd file. */
export async function scanPaths(
  { git, ignoresCase }: Pick<Repo, 'git' | 'ignoresCase'>,
  index: string,
  paths: BytePath[],
): Promise<Scan> {
  if (paths.length > MAX_SCAN_FILES) throw new GitError(`more than ${MAX_SCAN_FILES} files are not ignored`);
  const looked: Scan['looked'] = new Map();
  const skipped: Scan['skipped'] = Object.create(null);
  const [present, absent]: [BytePath[], BytePath[]] = [[], []];
  const isRealFolder = folderCheck(git.cwd);
  const spell = spellingOnDisk(git.cwd);
  let bytes = 0;
  for (const path of new Set(paths)) {
    const found = isRealFolder(parentOf(path)) ? statFile(git.cwd, path) : undefined;
    const stats = found && ignoresCase && spell(path) !== path ? undefined : found;
    looked.set(path, stats);
    if (!stats && isClosed(git.cwd, path)) skipped[path] = 'closed';
    else if (!stats) absent.push(path);
    else if (!isCopyable(git.cwd, path, stats)) skipped[path] = signatureOf(stats);
    else {
      present.push(path);
      bytes += stats.size;
    }
  }
  if (bytes > MAX_SCAN_BYTES) throw new GitError('more than 4 GiB of files are not ignored');

  const indexed = withIndex(git, index);
  await removeFromIndex(indexed, absent);
  if (present.length > 0) {
    await runGit(indexed, ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], {
      input: joinNul(present),
    });
  }
  return { tree: await gitLine(indexed, ['write-tree']), looked, skipped };
}

export async function removeFromIndex(indexed: Git, paths: BytePath[]): Promise<void> {
  if (paths.length === 0) return;
  await runGit(indexed, ['update-index', '--force-remove', '-z', '--stdin'], { input: joinNul(paths) });
}

export const parentOf = (path: BytePath): BytePath => path.slice(0, Math.max(path.lastIndexOf('/'), 0));

/** The folders that hold a path, outermost first. */
export function foldersOf(path: BytePath): BytePath[] {
  const parent = parentOf(path);
  return parent ? [...foldersOf(parent), parent] : [];
}

export function lstat(root: string, path: BytePath): Stats | undefined {
  try {
    return lstatSync(onDisk(root, path), { throwIfNoEntry: false });
  } catch {
    return undefined; // A folder on the way is now a file, or is closed to us.
  }
}

function statFile(root: string, path: BytePath): Stats | undefined {
  const stats = lstat(root, path);
  return stats?.isFile() || stats?.isSymbolicLink() ? stats : undefined;
}

/** A file that is reached through a symbolic link is not in the project. */
function folderCheck(root: string): (folder: BytePath) => boolean {
  const known = new Map([['', true]]);
  return function isRealFolder(folder): boolean {
    const isReal = known.get(folder) ?? (isRealFolder(parentOf(folder)) && lstat(root, folder)?.isDirectory() === true);
    known.set(folder, isReal);
    return isReal;
  };
}

/** A file's permissions, where git's 644 and 755 do not say it all. */
export function oddModeOf(stats: Stats): number | undefined {
  const mode = stats.mode & 0o7777;
  return stats.isFile() && process.platform !== 'win32' && mode !== 0o644 && mode !== 0o755 ? mode : undefined;
}

/** Git compares times in whole seconds, so it can miss a `chmod` of a file that has changed this recently. */
export const isRecent = ({ ctimeMs }: Stats, nowMs: number): boolean => ctimeMs > nowMs - 1100;

/** It changes when the file's content does. */
export const signatureOf = ({ size, mtimeMs }: Stats): string => `${size} ${mtimeMs}`;

const isCopyable = (root: string, path: BytePath, stats: Stats): boolean =>
  stats.isSymbolicLink() || (stats.size <= MAX_FILE_BYTES && !accessError(root, path, constants.R_OK));

/** A folder on the way is closed to us, so the file may well be there. */
const isClosed = (root: string, path: BytePath): boolean => accessError(root, path, constants.F_OK) === 'EACCES';

function accessError(root: string, path: BytePath, mode: number): string | undefined {
  try {
    accessSync(onDisk(root, path), mode);
    return undefined;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code;
  }
}

// Which paths a snapshot must look at.

import { looksLikePlaceholder, PLACEHOLDER_PATH } from '../base/placeholders';
import { type Bounds, isPrivatePath } from './bounds';
import { type BytePath, type Git, gitLine, joinNul, runGit, splitNul, withIndex } from './git';
import type { Repo } from './repo';
import { lstat } from './scan';
import { foldCase } from './spelling';
import { LINK_MODE, SUBMODULE_MODE } from './trees';

/** Paths whose stat data differ from the index, and those that it lacks. A nested repository ends in a slash. */
export async function listCandidates(repo: Repo, git: Git, index: string): Promise<BytePath[]> {
  const lists = await Promise.all([
    runGit(withIndex(git, index), ['diff-files', '--name-only', '-z', '--ignore-submodules=all']).then(splitNul),
    // Through the user's own git folder, which has their ignore rules.
    listUntracked(withIndex(repo.git, index), repo.bounds),
  ]);
  const respelt = repo.ignoresCase ? await findRespelt(repo, index) : [];
  return [...lists.flat(), ...respelt].filter((path) => !isPrivatePath(repo.bounds, path));
}

/** The same, with nested repositories and submodules as ordinary folders. `nested` has those that were new to the index. */
export async function listCandidatesInNested(
  repo: Repo,
  git: Git,
  index: string,
): Promise<{ paths: BytePath[]; nested: BytePath[] }> {
  const nested: BytePath[] = [];
  for (;;) {
    const paths = await listCandidates(repo, git, index);
    const found = paths.filter((path) => path.endsWith('/')).map((path) => path.slice(0, -1));
    if (found.length === 0) return { paths, nested };
    nested.push(...found);
    await enterFolders(git, index, found);
  }
}

/** Git stays out of a nested repository until the index has an entry inside it. The next scan drops that entry. */
export async function enterFolders(git: Git, index: string, folders: BytePath[]): Promise<void> {
  if (folders.length === 0) return;
  const empty = await gitLine(git, ['hash-object', '--stdin']);
  const input = joinNul(folders.map((folder) => `100644 ${empty}\t${folder}/.ccg-entry`));
  await runGit(withIndex(git, index), ['update-index', '--replace', '-z', '--index-info'], { input });
}

async function listUntracked(git: Git, { untracked }: Bounds): Promise<BytePath[]> {
  const paths = splitNul(await runGit(git, ['ls-files', '--others', '--exclude-standard', '-z', '--', ...untracked]));
  const isPlaceholder = (path: BytePath): boolean => {
    const stats = lstat(git.cwd, path);
    // One that has gone since it was listed may be back by the time that it is read.
    return !stats || looksLikePlaceholder(stats);
  };
  return paths.filter((path) => !(PLACEHOLDER_PATH.test(path) && isPlaceholder(path)));
}

/** Where the file system ignores case, git misses a rename that changes only that. These are its old and new spellings. */
async function findRespelt({ git, bounds }: Repo, index: string): Promise<BytePath[]> {
  const exact = withIndex({ ...git, flags: [...(git.flags ?? []), '-c', 'core.ignoreCase=false'] }, index);
  const untracked = await listUntracked(exact, bounds);
  if (untracked.length === 0) return [];
  const indexed = new Map(splitNul(await runGit(exact, ['ls-files', '-z'])).map((path) => [foldCase(path), path]));
  return untracked.flatMap((path) => {
    const old = indexed.get(foldCase(path));
    return old === undefined ? [] : [old, path];
  });
}

export interface IndexEntry {
  path: BytePath;
  isSubmodule: boolean;
  isLink: boolean;
  /** Marked `--skip-worktree` or `--assume-unchanged`, as a sparse checkout marks what it leaves out. */
  isUnwatched: boolean;
}

export async function listIndex(indexed: Git): Promise<IndexEntry[]> {
  return splitNul(await runGit(indexed, ['ls-files', '--stage', '-v', '-z'])).map((line) => {
    const [tag, mode] = line.split(' ', 2);
    return {
      path: line.slice(line.indexOf('\t') + 1),
      isSubmodule: mode === SUBMODULE_MODE,
      isLink: mode === LINK_MODE,
      isUnwatched: tag !== 'H' && tag !== 'M',
    };
  });
}

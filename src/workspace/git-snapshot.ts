// Snapshots in the form that a commit would hold, so that they compare and merge with the user's commits.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isPrivatePath } from './bounds';
import { enterFolders, type IndexEntry, listCandidates, listCandidatesInNested, listIndex } from './candidates';
import { type BytePath, joinNul, runGit, showPath, splitNul, withIndex } from './git';
import { copyIndex, type Repo, withTempPath } from './repo';
import { lstat, scanPaths } from './scan';

export interface GitSnapshot {
  tree: string;
  /** Files that are too large or unreadable and, with a slash at the end, nested repositories. */
  leftOut: BytePath[];
}

/** The tree that committing everything would give. */
export function gitSnapshot(repo: Repo): Promise<GitSnapshot> {
  return withUsersIndex(repo, async (index) => {
    const candidates = await listCandidates(repo, repo.git, index);
    const nested = candidates.filter((path) => path.endsWith('/'));
    const files = candidates.filter((path) => !path.endsWith('/'));
    const { tree, skipped } = await scanPaths(repo, index, files);
    return { tree, leftOut: [...nested, ...Object.keys(skipped)] };
  });
}

/**
 * What isolated work starts from, and lands on: the files as they are on disk. Submodules and nested repositories are
 * ordinary folders in it, and edits that the user has told git to overlook count. What a sparse checkout leaves out is
 * there as it was committed.
 */
export function wholeSnapshot(repo: Repo): Promise<GitSnapshot> {
  return withUsersIndex(repo, async (index) => {
    const indexed = withIndex(repo.git, index);
    const entries = await listIndex(indexed);
    const overlooked = entries.filter(({ path, isUnwatched }) => isUnwatched && lstat(repo.root, path));
    for (const flag of overlooked.length > 0 ? ['--no-skip-worktree', '--no-assume-unchanged'] : []) {
      await runGit(indexed, ['update-index', flag, '-z', '--stdin'], {
        input: joinNul(overlooked.map(({ path }) => path)),
      });
    }
    const submodules = checkedOutSubmodules(repo.root, entries);
    await enterFolders(repo.git, index, submodules);
    const { paths, nested } = await listCandidatesInNested(repo, repo.git, index);
    // Our ignore rules must not hide what they track.
    const tracked = await Promise.all([...submodules, ...nested].map((folder) => trackedIn(repo, folder)));
    const wanted = [...paths, ...tracked.flat()].filter((path) => !isPrivatePath(repo.bounds, path));
    const { tree, skipped } = await scanPaths(repo, index, wanted);
    return { tree, leftOut: Object.keys(skipped) };
  });
}

export function checkedOutSubmodules(root: string, entries: IndexEntry[]): BytePath[] {
  return entries.filter(({ path, isSubmodule }) => isSubmodule && lstat(root, `${path}/.git`)).map(({ path }) => path);
}

async function trackedIn({ root }: Repo, folder: BytePath): Promise<BytePath[]> {
  // One that git cannot open still has its files found as untracked.
  const listed = await runGit({ cwd: join(root, showPath(folder)) }, ['ls-files', '-z'], { codes: [0, 128] });
  return splitNul(listed).map((path) => `${folder}/${path}`);
}

/** Gives `work` a copy of it. */
export function withUsersIndex<T>({ indexFile }: Repo, work: (index: string) => Promise<T>): Promise<T> {
  return withTempPath((index) => {
    if (existsSync(indexFile)) copyIndex(indexFile, index);
    return work(index);
  });
}

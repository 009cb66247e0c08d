import { copyFileSync, existsSync, statSync, utimesSync } from 'node:fs';
import type { BytePath } from './git';
import { type Repo, withTempPath } from './repo';
import { listCandidates, scanPaths } from './scan';

export interface GitSnapshot {
  tree: string;
  /** Nested repositories, and files that are too large or unreadable. */
  leftOut: BytePath[];
}

/** The tree that committing everything would give, so it compares and merges with the user's commits. */
export function gitSnapshot(repo: Repo): Promise<GitSnapshot> {
  return withTempPath(async (index) => {
    if (existsSync(repo.indexFile)) {
      // Git distrusts entries that are as new as the index, so the copy must be no newer.
      const { mtime } = statSync(repo.indexFile);
      copyFileSync(repo.indexFile, index);
      utimesSync(index, mtime, new Date(mtime.getTime() - 1));
    }
    const candidates = await listCandidates(repo, repo.git, index);
    const nested = candidates.filter((path) => path.endsWith('/'));
    const files = candidates.filter((path) => !path.endsWith('/'));
    const { tree, skipped } = await scanPaths(repo.git, index, files);
    return { tree, leftOut: [...nested, ...Object.keys(skipped)] };
  });
}

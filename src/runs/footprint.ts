// How much room our records take.
import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { runGit } from '../workspace/git';
import { findRepo } from '../workspace/repo';

export { driverFault } from '../store/database';

/** It follows no link, and passes over what it cannot read. */
export function folderBytes(path: string): number {
  try {
    const stats = lstatSync(path);
    return stats.isDirectory()
      ? readdirSync(path).reduce((sum, name) => sum + folderBytes(join(path, name)), 0)
      : stats.size;
  } catch {
    return 0;
  }
}

/** What a repository holds for our refs alone. */
export async function pinnedBytes(root: string): Promise<number> {
  const repo = await findRepo(root);
  if ('reason' in repo) return 0;
  const args = [
    'rev-list',
    '--disk-usage',
    '--objects',
    '--glob=refs/ccg/*',
    '--not',
    '--branches',
    '--tags',
    '--remotes',
  ];
  return Number(await runGit(repo.git, args, { codes: [0, 128, 129] }));
}

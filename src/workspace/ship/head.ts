import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Git, gitLine, runGit } from '../git';
import { headOf, type Repo } from '../repo';

const UNFINISHED = {
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
};

export interface Head {
  /** Empty before the first commit. */
  commit: string;
  branch?: string;
}

export async function readHead(repo: Repo): Promise<Head> {
  const ref = (await runGit(repo.git, ['symbolic-ref', '--quiet', 'HEAD'], { codes: [0, 1] })).toString().trim();
  return { commit: await headOf(repo), branch: ref.replace(/^refs\/heads\//, '') || undefined };
}

export const treeOf = (git: Git, commit: string): Promise<string> =>
  gitLine(git, commit ? ['rev-parse', `${commit}^{tree}`] : ['mktree']);

export const unfinishedOperation = ({ gitDir }: Repo): string | undefined =>
  Object.entries(UNFINISHED).find(([mark]) => existsSync(join(gitDir, mark)))?.[1];

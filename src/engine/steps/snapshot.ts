import { runGit, showPath } from '../../workspace/git';
import { gitSnapshot } from '../../workspace/git-snapshot';
import { pin } from '../../workspace/repo';
import { commitTree } from '../../workspace/trees';
import { usersRepo } from '../places';
import { type RunStep, warningEvents } from './context';

/** Everything starts from the user's tree as it is now, uncommitted and untracked work included. */
export const snapshot: RunStep = async ({ run }) => {
  const repo = await usersRepo(run);
  const { tree, leftOut } = await gitSnapshot(repo);
  const head = await runGit(repo.git, ['rev-parse', '--quiet', '--verify', 'HEAD'], { codes: [0, 1] });
  const base = await commitTree(repo.git, tree, `The start of run ${run.id}`, head.toString().trim());
  await pin(repo, run.id, { base, result: base });
  const missing =
    leftOut.length > 0 ? [`Not copied to the worktrees: ${leftOut.slice(0, 5).map(showPath).join(', ')}`] : [];
  return {
    facts: [
      { type: 'integrated', actor: 'system', base: tree, head: tree, changedFiles: [] },
      ...warningEvents(missing),
    ],
  };
};

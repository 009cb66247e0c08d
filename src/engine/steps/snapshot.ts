import { runGit, showPaths } from '../../workspace/git';
import { wholeSnapshot } from '../../workspace/git-snapshot';
import { pin, requireRepo } from '../../workspace/repo';
import { commitTree } from '../../workspace/trees';
import { type RunStep, warningEvents } from './context';

/** Everything starts from the user's tree as it is now, uncommitted and untracked work included. */
export const snapshot: RunStep = async ({ run }) => {
  const repo = await requireRepo(run.spec.cwd);
  const { tree, leftOut } = await wholeSnapshot(repo);
  const head = await runGit(repo.git, ['rev-parse', '--quiet', '--verify', 'HEAD'], { codes: [0, 1] });
  const base = await commitTree(repo.git, tree, `The start of run ${run.id}`, head.toString().trim());
  await pin(repo, run.id, { base, result: base });
  const missing =
    leftOut.length > 0 ? [`Over 100 MiB or unreadable, so not copied to the worktrees: ${showPaths(leftOut, 5)}`] : [];
  return {
    facts: [
      { type: 'integrated', actor: 'system', base: tree, head: tree, changedFiles: [] },
      ...warningEvents(missing),
    ],
  };
};

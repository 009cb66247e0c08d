import { FailureError } from '../../base/failure';
import type { Run } from '../../board/run';
import { writeTree } from '../../workspace/apply';
import { showPaths } from '../../workspace/git';
import { wholeSnapshot } from '../../workspace/git-snapshot';
import { replayChanges } from '../../workspace/replay';
import { type Repo, requireRepo } from '../../workspace/repo';
import { advanceBranch, createBranch } from '../../workspace/ship/publish';
import { diffTrees } from '../../workspace/trees';
import { withTreeLock } from '../measure/users-tree';
import { type RunStep, type StepResult, warningEvents } from './context';

/** For work whose files stay as they are: it is in the user's tree already, or goes to a new branch alone. */
export const publish: RunStep = async (context) => {
  const { run } = context;
  const repo = await requireRepo(run.spec.cwd);
  return withTreeLock(repo, () => {
    // The point of no return, as in a landing.
    context.commit({ type: 'publishing', actor: 'system' });
    if (run.closed || !run.isPublishing)
      throw new FailureError({ kind: 'cancelled', message: 'Nothing was committed.' });
    return finishShipping(run, repo);
  });
};

/** Puts the run's commit, if it has one, on its branch, and closes the run. */
export async function finishShipping(run: Run, repo: Repo): Promise<StepResult> {
  const { commit, approval, spec } = run;
  const accepted: StepResult = { writes: [{ type: 'closed', actor: 'lead', status: 'accepted' }] };
  if (!commit) return accepted;
  const isNewBranch = approval?.land === 'branch';
  await (isNewBranch ? createBranch : advanceBranch)(repo, commit);
  if (isNewBranch && spec.isolated) return accepted;
  return { ...accepted, facts: warningEvents(await followHooks(repo, commit.planned, commit.id)) };
}

/** What a hook has changed in the commit goes into the user's files too, or they would seem to take it back. */
async function followHooks(repo: Repo, planned: string, commit: string): Promise<string[]> {
  const changes = await diffTrees(repo.git, planned, commit);
  if (changes.length === 0) return [];
  const current = await wholeSnapshot(repo);
  const replay = await replayChanges(repo.git, current.tree, changes);
  const conflicts = [...replay.conflicts, ...(await writeTree(repo.git, current, replay.tree)).conflicts];
  return conflicts.length > 0
    ? [`The hooks' changes are in the commit, but not in the user's files: ${showPaths(conflicts)}`]
    : [];
}

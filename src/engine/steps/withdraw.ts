import { droppedButMerged } from '../../workflows/execute';
import { showPaths } from '../../workspace/git';
import { requireRepo } from '../../workspace/repo';
import { mergeTrees } from '../../workspace/trees';
import { integrate } from '../integration';
import { keepTree, releaseUnmerged } from '../tidy';
import type { RunStep } from './context';

/** Takes a task that a plan has dropped out of the merged tree, and keeps its work at a ref. */
export const withdraw: RunStep = async ({ run }) => {
  const [task] = droppedButMerged(run);
  if (!task || !run.integration) return {};
  const repo = await requireRepo(run.spec.cwd);
  let { head } = run.integration;
  for (const { before, after } of task.merges.toReversed()) {
    const { tree, conflicts } = await mergeTrees(repo.git, after, head, before);
    if (conflicts.length > 0) {
      const message = `Task ${task.spec.id} cannot be dropped, since later work builds on it in: ${showPaths(conflicts)}.`;
      return { failure: { kind: 'conflict', message, suggestion: 'Send a plan that has it, or cancel.' } };
    }
    head = tree;
  }

  const name = `dropped-${task.round.number}`;
  const ref = await keepTree(repo, run, task, run.integration.head, name);
  const released = task.folder.path ? await releaseUnmerged(run, task, name) : [];
  const keptAt = released.find((event) => event.type === 'worktree')?.keptAt ?? task.folder.keptAt ?? ref;
  const integrated = await integrate(repo, run, { base: run.integration.base, head }, task);
  return { facts: [...released, { type: 'worktree', actor: 'system', task: task.spec.id, keptAt }, integrated] };
};

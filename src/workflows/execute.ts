import type { LeadAction } from '../base/vocabulary';
import { hasPassed, isActive, type Run, type Task, tasksOf } from '../board/run';
import { writes } from '../board/spec';
import { type Action, awaitLead, commit, offer } from './action';
import { schedule } from './schedule';
import { leadOptions } from './task';

/** Runs the work tasks to their end: each one's evidence, then the whole, then the lead's approval, then the landing. */
export function execute(run: Run, slots: number): Action[] {
  if (run.step) return [];
  const { isolated } = run.spec;
  const tasks = tasksOf(run, 'work');
  const replanning = isolated && run.integration ? [offer(['plan'])] : [];
  if (run.failure && !run.approval) return [awaitLead(['resume']), ...replanning];
  if (isolated && !run.integration) return [{ type: 'step', step: 'snapshot' }];
  if (run.approval && !run.failure) return [carryOutApproval(run)];
  if (droppedButMerged(run).length > 0) {
    return tasks.some(({ step }) => step?.kind === 'merge') ? [] : [{ type: 'step', step: 'withdraw' }];
  }

  // A task cannot be reopened under one that is building on it.
  const inUse = new Set(tasks.filter(isActive).flatMap(({ spec }) => spec.dependsOn));
  const options = [...tasks.flatMap((task) => (inUse.has(task.spec.id) ? [] : leadOptions(task, run))), ...replanning];
  if (!tasks.every(hasPassed)) return [...schedule(run, tasks, slots), ...options];
  if (isolated && lacksVerify(run) && !run.failure) return [VERIFY_ALL];
  return [awaitLead(choicesOnceAllPassed(run)), ...options];
}

const VERIFY_ALL: Action = { type: 'step', step: 'verify_all' };

export const accept = (): Action => commit({ type: 'closed', actor: 'lead', status: 'accepted' });

function choicesOnceAllPassed({ verify, hasDrifted, spec, failure }: Run): LeadAction[] {
  if (failure?.kind === 'cap') return ['resume'];
  if (verify?.passed !== false || !spec.isolated) return ['approve'];
  // Where it was the user's own edits that failed it, they may take those back and approve again.
  return hasDrifted ? ['plan', 'resume', 'approve'] : ['plan', 'resume'];
}

function carryOutApproval(run: Run): Action {
  const { land = 'tree' } = run.approval ?? {};
  if (lacksVerify(run) && hasMovedOn(run)) return VERIFY_ALL;
  if (land !== 'tree' && !run.commit) return { type: 'step', step: 'commit' };
  if (run.spec.isolated && land !== 'branch') return { type: 'step', step: 'land' };
  return run.commit ? { type: 'step', step: 'publish' } : accept();
}

/** Whether the tree that is approved is another than `verify` saw. For isolated work, `land` finds that out, and rebases. */
function hasMovedOn(run: Run): boolean {
  const { rebases = 0, tree } = run.approval ?? {};
  if (run.spec.isolated) return rebases > 0;
  // Outside git nothing tells whether the files have changed.
  return tree === undefined || tree !== tasksOf(run, 'work')[0]?.round.verifiedTree;
}

export const lacksVerify = (run: Run): boolean => !run.verify && combinedVerifies(run).length > 0;

/** What must pass on the whole: the run's `verify` or, without one, each task's that the lead has not overruled. */
export function combinedVerifies(run: Run): string[] {
  const { isolated, defaults } = run.spec;
  if (isolated && defaults.verify) return [defaults.verify];
  const standing = tasksOf(run, 'work').filter(
    ({ spec, round }) => writes(spec) && (!round.isWaived || round.verify?.passed),
  );
  return [...new Set(standing.flatMap(({ spec }) => spec.verify ?? []))];
}

export const droppedButMerged = (run: Run): Task[] =>
  [...run.tasks.values()].filter(({ standing, merges }) => standing === 'dropped' && merges.length > 0);

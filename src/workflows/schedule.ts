import type { BoardEvent } from '../board/events';
import { isActive, type Run, type Task } from '../board/run';
import { scopesOverlap } from '../board/scope';
import { type TaskSpec, writes } from '../board/spec';
import type { Action } from './action';
import { offer } from './action';
import { Allowance } from './caps';
import { retryTimeOf } from './keep-going';
import { advanceTask } from './task';

export const planned = (tasks: TaskSpec[]): BoardEvent => ({
  type: 'tasks_planned',
  actor: 'lead',
  tasks,
  dropped: [],
});

/** Moves each task on that can: its dependencies have passed, a slot is free, and nobody active shares its scope. */
export function schedule(run: Run, tasks: Task[], slots: number): Action[] {
  const allowance = new Allowance(run);
  const active = tasks.filter(isActive);
  // At a cap, one block says it for all that wait.
  const isCapped = tasks.some(({ block }) => block?.cause === 'cap' && block.from !== 'REVIEW');
  let isMerging = tasks.some(({ step }) => step?.kind === 'merge');
  const actions: Action[] = [];
  for (const task of tasks) {
    if (!isActive(task)) {
      const isReady = task.nextActor !== 'lead' && active.length < slots && !(isCapped && task.state === 'PLAN');
      if (!isReady || !hasDependencies(run, task) || active.some((other) => collide(run, task, other))) continue;
    }
    const action = advanceTask(run, task, allowance);
    if (!action) continue;
    if (!isActive(task)) active.push(task);
    // Each merge builds on the last.
    const wantsMerge = action.type === 'step' && action.step === 'merge';
    if (!wantsMerge || !isMerging) actions.push(action);
    isMerging ||= wantsMerge;
  }
  // The user may have topped a quota up.
  const awaitsReset = tasks.some((task) => task.failure?.retryAtMs && retryTimeOf(run, task));
  return awaitsReset ? [...actions, offer(['resume'])] : actions;
}

const hasDependencies = (run: Run, { spec }: Task): boolean =>
  spec.dependsOn.every((id) => run.tasks.get(id)?.standing === 'passed');

/** Only a task's own scope is a claim. The run's is a fence around them all, and without either we rely on merging. */
function collide({ spec: { defaults } }: Run, ...pair: [Task, Task]): boolean {
  const [a, b] = pair.map(({ spec }) =>
    writes(spec) && String(spec.scope) !== String(defaults.scope) ? spec.scope : [],
  );
  return scopesOverlap(a, b);
}

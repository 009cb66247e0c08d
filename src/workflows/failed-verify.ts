import type { Symptom } from '../board/evidence';
import { type Run, type Task, unseenRounds } from '../board/run';

/** Whether this failure has a trait in common with the one before the work, and with the one before the fix round. */
function compare(task: Task, trait: keyof Symptom): { asBefore: boolean; asLast: boolean } {
  const { diagnosis } = task.round;
  const shares = (other: Symptom | 'passed' | undefined): boolean =>
    typeof other === 'object' && other[trait] === diagnosis?.[trait];
  // A worker that has just taken the task over has had no fix round yet.
  const last = task.setbacks.failedVerifies > 1 ? unseenRounds(task).findLast((round) => round.diagnosis) : undefined;
  return { asBefore: shares(diagnosis?.before), asLast: shares(last?.diagnosis) };
}

/** Where it passed before, the worker has taken away what it runs. */
export function cannotStart(task: Task): boolean {
  const { startFault, before } = task.round.diagnosis ?? {};
  const { asBefore, asLast } = compare(task, 'startFault');
  return startFault !== undefined && before !== 'passed' && (before === undefined || asBefore || asLast);
}

/** Why the worker cannot be expected to mend it, or undefined where it may. */
export function beyondTheWorker(run: Run, task: Task): string | undefined {
  const { startFault, lacking } = task.round.diagnosis ?? {};
  const advice = run.spec.isolated ? ` ${workspaceAdvice(lacking)}` : '';
  if (cannotStart(task))
    return `The verify command cannot start (${startFault}). Mend the command, or install what it runs.${advice}`;
  const { asBefore, asLast } = compare(task, 'signature');
  if (!asBefore || !asLast) return undefined;
  return `verify failed in the same way before the work began, and a fix round did not change that.${advice}`;
}

export function workspaceAdvice(lacking: string[] = []): string {
  const named = lacking.length > 0 ? `, such as the ignored ${lacking.join(', ')}` : '';
  return `If it passes in the user's checkout, the workspace lacks something${named}: list that in .worktreeinclude, or make it with setup in .ccg.toml.`;
}

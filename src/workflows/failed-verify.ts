import type { Symptom } from '../board/evidence';
import { type Run, type Task, unseenRounds } from '../board/run';

/** Why the worker cannot be expected to mend it, or undefined where it may. */
export function beyondTheWorker(run: Run, task: Task): string | undefined {
  const { diagnosis } = task.round;
  if (!diagnosis || diagnosis.before === 'passed') return undefined;
  const { before, startFault, lacking } = diagnosis;
  const last = unseenRounds(task).at(-1)?.diagnosis;
  const shares = (trait: keyof Symptom, other: Symptom | undefined): boolean => other?.[trait] === diagnosis[trait];
  const advice = run.spec.isolated ? ` ${workspaceAdvice(lacking)}` : '';
  if (startFault && (!before || shares('startFault', before) || shares('startFault', last))) {
    return `The verify command cannot start (${startFault}). Mend the command, or install what it runs.${advice}`;
  }
  if (!shares('signature', before) || !shares('signature', last)) return undefined;
  return `verify failed in the same way before the work began, and a fix round did not change that.${advice}`;
}

export function workspaceAdvice(lacking: string[] = []): string {
  const named = lacking.length > 0 ? `, such as the ignored ${lacking.join(', ')}` : '';
  return `If it passes in the user's checkout, the workspace lacks something${named}: list that in .worktreeinclude, or make it with setup in .ccg.toml.`;
}

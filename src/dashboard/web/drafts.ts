// A decision that is being made, and its text, which is kept until it has been sent.
import type { RunDetail } from '../../runs/detail';
import type { Line } from './diff-model';

export type Choice =
  | 'answer'
  | 'revise'
  | 'interrupt'
  | 'note'
  | 'followUp'
  | 'approve'
  | 'force'
  | 'waive'
  | 'approvePlan'
  | 'approveLeadPlan'
  | 'resume'
  | 'cancel'
  | 'undo';

/** It keeps the revision that the user saw, though the page moves on behind it. */
export interface Draft {
  choice: Choice;
  task?: string;
  revision: number;
}

/** These carry words for a worker. They share one text, since one may turn into another. */
export const isMessage = (choice: Choice): boolean =>
  ['answer', 'revise', 'interrupt', 'note', 'followUp'].includes(choice);

const keyOf = (runId: string): string => `draft ${runId}`;
export const savedText = (runId: string): string => sessionStorage.getItem(keyOf(runId)) ?? '';
export const saveText = (runId: string, text: string): void => sessionStorage.setItem(keyOf(runId), text);

export const canFollowUp = ({ status, tasks }: RunDetail): boolean =>
  ['accepted', 'cancelled', 'failed'].includes(status) && tasks.length > 0;

/** The way in which words can reach a task's worker now, if there is one. */
export function messageFor(run: RunDetail, task: string | undefined): Omit<Draft, 'revision'> | undefined {
  if (canFollowUp(run)) return { choice: 'followUp' };
  const open = run.openings.filter((opening) => opening.task === task).flatMap(({ next }) => next);
  if (open.includes('answer')) return { choice: 'answer', task };
  const isUnderWay = run.tasks.find(({ task_id }) => task_id === task)?.next_actor !== 'lead';
  return open.includes('revise') ? { choice: isUnderWay ? 'interrupt' : 'revise', task } : undefined;
}

/** The task that changed a file of the run's diff. */
export function taskWith({ tasks, folder }: RunDetail, file: string): string | undefined {
  const work = tasks.filter(({ spec, dropped }) => spec.kind === 'work' && !dropped);
  const changedIt = work.findLast(({ changed_files }) =>
    changed_files?.some(({ path }) => (folder ? `${folder}/${path}` : path) === file),
  );
  return (changedIt ?? work[0])?.task_id;
}

export function addComment(runId: string, file: string, { before, after, text }: Line): void {
  const quoted = `${file}:${after ?? before}\n> ${text.slice(0, 300)}\n`;
  saveText(runId, [savedText(runId).trim(), quoted].filter(Boolean).join('\n\n'));
}

/** The body of the request to `act`. */
export function decisionOf({ choice, task, revision }: Draft, run: RunDetail): object {
  const bodies: Partial<Record<Choice, object>> = {
    interrupt: { action: 'revise' },
    force: { action: 'approve', force: true },
    waive: { action: 'approve' },
    approvePlan: { action: 'approve' },
    approveLeadPlan: { action: 'approve', tasks: run.plans?.lead_plan.tasks },
    // A running run moves on all the time, and stopping it must still work.
    cancel: { revision: undefined },
  };
  return { action: choice, task, revision, ...bodies[choice] };
}

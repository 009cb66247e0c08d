import type { LeadAction } from '../base/vocabulary';
import type { BoardEvent, Step } from '../board/events';
import type { Run } from '../board/run';

/** What a supervisor does. A workflow has no clock, so it says from when a commit is due. */
export type Work =
  { type: 'commit'; events: BoardEvent[]; dueAtMs?: number } | { type: 'step'; step: Step; task?: string };

/** `await_lead` needs the lead; `offer` only allows. Together they are all that the lead may decide now. */
export interface Opening {
  type: 'await_lead' | 'offer';
  next: LeadAction[];
  task?: string;
}

/** What should happen next. Without a task, an action is about the whole run. */
export type Action = Work | Opening;

/** Pure: the same run always gives the same actions, so starting and resuming are one thing. */
export type Workflow = (run: Run) => Action[];

export const commit = (...events: BoardEvent[]): Action => ({ type: 'commit', events });
export const awaitLead = (next: LeadAction[], task?: string): Action => ({ type: 'await_lead', next, task });
export const offer = (next: LeadAction[], task?: string): Action => ({ type: 'offer', next, task });

export const isWork = (action: Action): action is Work => action.type === 'commit' || action.type === 'step';

export const isOpening = (action: Action): action is Opening => !isWork(action);

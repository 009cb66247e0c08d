// What cures a failed turn without the lead: time, a new session, or another worker.

import { treatmentOf } from '../base/causes';
import { describeFailure } from '../base/failure';
import { shorten } from '../base/text';
import type { BoardEvent } from '../board/events';
import type { Run, Task } from '../board/run';
import { type Action, commit } from './action';

const MAX_NEW_SESSIONS = 2;
/** For a service that fails again and again, but never twice without some progress. */
const MAX_RETRIES = 30;
const DEFAULT_WAIT_MINUTES = 360;
/** Clocks differ, and services round their times down. */
const RESET_MARGIN_MS = 1000;

/** When a task's failed turn is to be taken again, if waiting can cure it. */
export function retryTimeOf({ caps }: Run, { failure, retries }: Task): number | undefined {
  if (!failure || retries.count >= MAX_RETRIES) return undefined;
  const { waitsS = [], awaitsReset } = treatmentOf(failure);
  const waitS = waitsS[retries.fruitless];
  if (waitS === undefined) return undefined;
  const backoffEndMs = retries.failedAtMs + waitS * 1000;
  if (failure.retryAtMs === undefined) return awaitsReset ? undefined : backoffEndMs;
  const maxWaitMs = (caps?.waitMinutes ?? DEFAULT_WAIT_MINUTES) * 60_000;
  if (maxWaitMs === 0 || failure.retryAtMs - retries.failedAtMs > maxWaitMs) return undefined;
  return Math.max(backoffEndMs, failure.retryAtMs + RESET_MARGIN_MS);
}

export function cureFailure(run: Run, task: Task): Action | undefined {
  const { spec, failure, retries, state } = task;
  if (!failure) return undefined;
  const { needsNewSession, isAgentsOwn, reason } = treatmentOf(failure);
  const retried = { type: 'retried', actor: 'system', task: spec.id } as const;
  const dueAtMs = retryTimeOf(run, task);
  if (dueAtMs !== undefined) return { type: 'commit', events: [retried], dueAtMs: retries.isDue ? undefined : dueAtMs };
  if (needsNewSession && retries.newSessions < MAX_NEW_SESSIONS) return commit({ ...retried, isFresh: true });

  const isWorkersOwn = state === 'EXECUTE' && (isAgentsOwn || reason !== undefined || failure.kind === 'malformed');
  const escalation = isWorkersOwn ? escalate(run, task, failure.message) : [];
  return escalation.length > 0 ? commit(...escalation) : undefined;
}

/** The events that give a task to the next worker. There are none when nobody is left. */
export function escalate({ caps }: Run, { spec, formerWorkers }: Task, why: string): BoardEvent[] {
  const chain = caps?.escalate ?? [];
  const agent = chain.slice(chain.indexOf(spec.agent) + 1).find((name) => !formerWorkers.includes(name));
  if (!agent || spec.kind !== 'work') return [];
  const about = { actor: 'system', task: spec.id } as const;
  return [
    { type: 'escalated', ...about, agent },
    { type: 'warning', ...about, text: `${agent} took task ${spec.id} over from ${spec.agent}: ${shorten(why, 200)}` },
  ];
}

/** A direct call's advice, to begin a new session, has been followed already. */
export function describeIncurable({ failure, retries }: Task): string {
  if (!failure) return '';
  if (retries.newSessions === 0 || !treatmentOf(failure).needsNewSession) return describeFailure(failure);
  return `${failure.message} ${retries.newSessions} new sessions failed too. Narrow the task, or give it to another worker.`;
}

import type { BoardEvent, LoggedEvent } from '../board/events';
import type { Usage } from '../board/evidence';
import type { Run } from '../board/run';
import type { Database } from './database';

interface Call {
  agent: string;
  succeeded: boolean;
  workMs: number;
  usage?: Usage;
}

/** Adds the row that `stats` sums, where this event ends a team's turn or a whole direct call. */
export function countCall(db: Database, run: Run, { atMs, event }: LoggedEvent): void {
  const call = run.spec.mode === 'direct' ? endedCall(run, event) : endedTurn(run, event, atMs);
  if (!call) return;
  const { agent, succeeded, workMs, usage } = call;
  const outcome = [agent, usage?.model ?? null, succeeded ? 1 : 0, workMs];
  const tokens = [usage?.input_tokens ?? 0, usage?.cached_input_tokens ?? 0, usage?.output_tokens ?? 0];
  const sql = 'INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)';
  db.run(sql, run.id, atMs, ...outcome, ...tokens, usage?.cost_usd ?? null);
}

function endedTurn({ tasks }: Run, event: BoardEvent, atMs: number): Call | undefined {
  if (event.type !== 'step_finished' || !event.agent) return undefined;
  const step = tasks.get(event.task ?? '')?.step;
  const workMs = step ? atMs - step.startedAtMs - step.sleptMs : 0;
  return { agent: event.agent, succeeded: !event.failure, workMs, usage: event.usage };
}

function endedCall({ spec, spent }: Run, event: BoardEvent): Call | undefined {
  if (event.type !== 'closed' || event.actor !== 'system') return undefined;
  const usage = {
    model: spent.latest?.model,
    input_tokens: spent.inputTokens,
    cached_input_tokens: spent.cachedTokens,
    output_tokens: spent.outputTokens,
    cost_usd: spent.pricedTurns > 0 && spent.unpricedTurns === 0 ? spent.costUsd : undefined,
  };
  return {
    agent: spent.latest?.agent ?? spec.defaults.agent,
    succeeded: event.status === 'accepted',
    workMs: spent.workMs,
    usage,
  };
}

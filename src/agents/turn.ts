import { setTimeout as sleep } from 'node:timers/promises';
import { abortFailure } from '../base/failure';
import type { Agent } from './agent';
import { runAttempt } from './attempt';
import { preflight } from './preflight';
import { refusedTurn, type TurnContext, type TurnRequest, type TurnResult } from './request';
import { addUsage, type Usage } from './usage';

const FIRST_BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 30_000;

/** One prompt to one agent, with its retries. Expected failures are in the result. */
export async function runTurn(agent: Agent, request: TurnRequest, context: TurnContext): Promise<TurnResult> {
  const refusal = context.signal.aborted ? abortFailure(context.signal) : preflight(agent, request, context.config);
  if (refusal) return refusedTurn(refusal);

  let usage: Usage | undefined;
  for (let retries = 0; ; retries++) {
    const attempt = await runAttempt(agent, request, context);
    usage = addUsage(usage, attempt.usage);
    const result = { ...attempt, usage, retries };
    const { failure } = attempt;
    if (failure?.cause === 'no_sandbox' && request.shell) {
      const without = await runTurn(agent, { ...request, shell: false }, context);
      const warning = `The agent had no shell, so it ran no tests: ${failure.message}. ${failure.suggestion}`;
      return { ...without, warnings: [warning, ...without.warnings] };
    }
    if (!failure?.transient || retries >= request.maxRetries || mayHaveWritten(attempt, request)) return result;

    const backoffMs = Math.min(FIRST_BACKOFF_MS * 2 ** retries, MAX_BACKOFF_MS) * (1 + Math.random() / 4);
    context.onActivity(`Trying again after ${failure.kind}`);
    await sleep(backoffMs, undefined, { signal: context.signal }).catch(() => {});
    if (context.signal.aborted) {
      const stopped = abortFailure(context.signal);
      return { ...result, failure: { ...stopped, message: `${stopped.message} Before that: ${failure.message}` } };
    }
  }
}

/** A writing turn may have changed files as soon as a tool started, and repeating it could apply an edit twice. */
export const mayHaveWritten = ({ usedTool }: TurnResult, { sandbox }: TurnRequest): boolean =>
  usedTool && sandbox !== 'read-only';

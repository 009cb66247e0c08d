import { setTimeout as sleep } from 'node:timers/promises';
import { abortFailure, type Failure, isFailure } from '../base/failure';
import { shorten } from '../base/text';
import { agentSettings } from '../config/schema';
import type { Command } from '../process/windows';
import type { Adapter, TurnRequest } from './adapter';
import { type Attempt, failedAttempt, runAttempt, type TurnContext } from './attempt';
import { inheritedEnvironment } from './environment';
import { watchLeftovers } from './leftovers';
import { preflight } from './preflight';
import { createScratchDir, removeScratchDir, writeLaunchFiles } from './scratch';
import { networkAdvice } from './service-errors';
import { addUsage, type Usage } from './usage';

const FIRST_BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 30_000;

export interface TurnOutcome extends Attempt {
  retries: number;
}

/** The outcome of a turn that never ran. */
export const refusedTurn = (failure: Failure | undefined): TurnOutcome => ({ ...failedAttempt(failure), retries: 0 });

/** One prompt to one agent, with its retries. Expected failures are in the outcome. */
export async function runTurn(adapter: Adapter, request: TurnRequest, context: TurnContext): Promise<TurnOutcome> {
  const program = context.signal.aborted ? abortFailure(context.signal) : preflight(adapter, request, context.config);
  return isFailure(program) ? refusedTurn(program) : runWithRetries(adapter, request, program, context);
}

async function runWithRetries(
  adapter: Adapter,
  request: TurnRequest,
  program: Command,
  context: TurnContext,
): Promise<TurnOutcome> {
  let usage: Usage | undefined;
  for (let retries = 0; ; retries++) {
    const latest = await launchAttempt(adapter, request, program, context);
    usage = addUsage(usage, latest.usage);
    const attempt = { ...latest, usage };
    if (attempt.failure?.cause === 'no_sandbox' && request.shell) {
      const outcome = await runWithRetries(adapter, { ...request, shell: false }, program, context);
      const { message, suggestion } = attempt.failure;
      const warning = `The agent had no shell, so it ran no tests: ${message}. ${suggestion}`;
      return { ...outcome, warnings: [warning, ...outcome.warnings] };
    }
    if (retries >= request.maxRetries || !canRetry(attempt, request)) return { ...attempt, retries };

    const backoffMs = Math.min(FIRST_BACKOFF_MS * 2 ** retries, MAX_BACKOFF_MS) * (1 + Math.random() / 4);
    context.onActivity(`Trying again after ${attempt.failure?.kind}`);
    await sleep(backoffMs, undefined, { signal: context.signal }).catch(() => {});
    if (context.signal.aborted) {
      const stopped = abortFailure(context.signal);
      const message = `${stopped.message} Before that: ${attempt.failure?.message}`;
      return { ...attempt, retries, failure: { ...stopped, message } };
    }
  }
}

/** A writing turn may have changed files as soon as a tool started, and repeating it could apply an edit twice. */
export const mayHaveWritten = ({ usedTool }: Attempt, { sandbox }: TurnRequest): boolean =>
  usedTool && sandbox !== 'read-only';

function canRetry(attempt: Attempt, request: TurnRequest): boolean {
  return attempt.failure?.transient === true && !mayHaveWritten(attempt, request);
}

async function launchAttempt(
  adapter: Adapter,
  request: TurnRequest,
  program: Command,
  context: TurnContext,
): Promise<Attempt> {
  const { config } = context;
  const scratchDir = createScratchDir();
  const removeLeftovers = watchLeftovers(request.cwd);
  try {
    const inherited = inheritedEnvironment(adapter, config);
    const settings = agentSettings(config, adapter.name);
    const launch = adapter.launch(request, { config, settings, program, inherited, scratchDir });
    if (isFailure(launch)) return failedAttempt(launch);
    writeLaunchFiles(launch);
    const attempt = await runAttempt(adapter, request, launch, context);
    const { failure } = attempt;
    if (!failure) return attempt;
    const message = shorten(context.redact(failure.message), 1000);
    return { ...attempt, failure: { ...failure, message, suggestion: advise(failure, adapter, launch.env) } };
  } finally {
    removeLeftovers();
    removeScratchDir(scratchDir);
  }
}

function advise(failure: Failure, adapter: Adapter, env: NodeJS.ProcessEnv): string | undefined {
  if (failure.cause === 'network') return networkAdvice(env);
  return failure.kind === 'auth_required' ? adapter.authAdvice : failure.suggestion;
}

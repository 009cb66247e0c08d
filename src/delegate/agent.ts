import type { TurnRequest } from '../agents/adapter';
import type { TurnContext } from '../agents/attempt';
import { ADAPTERS, type AgentName } from '../agents/registry';
import { mayHaveWritten, runTurn, type TurnOutcome } from '../agents/turn';
import { addUsage } from '../agents/usage';
import type { Failure } from '../base/failure';
import { findBackend } from '../config/backend';

export interface AgentOutcome extends TurnOutcome {
  /** The fallback that took the turn, if one did. */
  fallback?: string;
}

const isUnavailable = ({ kind, cause }: Failure): boolean =>
  kind === 'rate_limited' || cause === 'outage' || cause === 'network';

/** One turn. When the coder's own backend is out of quota or down, those in `fallback` are tried in order. */
export async function askAgent(agent: AgentName, request: TurnRequest, context: TurnContext): Promise<AgentOutcome> {
  const { config, signal } = context;
  let outcome: AgentOutcome = await runTurn(ADAPTERS[agent], request, context);
  const fallbacks = agent === 'coder' && !request.backend ? config.coder.fallback : [];
  let needsFallback = outcome.failure !== undefined && isUnavailable(outcome.failure);
  for (const backend of fallbacks) {
    if (!needsFallback || signal.aborted || mayHaveWritten(outcome, request)) break;
    if (!findBackend(config, backend)) {
      outcome.warnings.push(`The fallback "${backend}" is not in [backends].`);
      continue;
    }
    context.onActivity(`Falling back to ${backend}`);
    // A model's name belongs to one backend.
    const next = await runTurn(ADAPTERS[agent], { ...request, backend, model: undefined }, context);
    const reason = `${outcome.fallback ?? 'The coder'} failed with ${outcome.failure?.kind}, so ${backend} was tried.`;
    const warnings = [...outcome.warnings, reason, ...next.warnings];
    outcome = { ...next, fallback: backend, warnings, usage: addUsage(outcome.usage, next.usage) };
    // One spare with a stale key should not hide the next.
    needsFallback = !!next.failure && (isUnavailable(next.failure) || /^(?:auth|config)_/.test(next.failure.kind));
  }
  return outcome;
}

import type { Failure } from '../base/failure';
import { findBackend } from '../config/backend';
import type { Agent } from './agent';
import { backendAgent } from './registry';
import type { TurnContext, TurnRequest, TurnResult } from './request';
import { mayHaveWritten, runTurn } from './turn';
import { addUsage } from './usage';

const isUnavailable = ({ kind, cause }: Failure): boolean =>
  kind === 'rate_limited' || cause === 'outage' || cause === 'network';

/** One turn. When the agent's service is out of quota or down, its fallbacks are tried in order. */
export async function askAgent(agent: Agent, request: TurnRequest, context: TurnContext): Promise<TurnResult> {
  const { config, signal } = context;
  let result = await runTurn(agent, request, context);
  let needsFallback = result.failure !== undefined && isUnavailable(result.failure);
  for (const backend of agent.fallbacks) {
    if (!needsFallback || signal.aborted || mayHaveWritten(result, request)) break;
    if (!findBackend(config, backend)) {
      result.warnings.push(`The fallback "${backend}" is not in [backends].`);
      continue;
    }
    context.onActivity(`Falling back to ${backend}`);
    // A model's name belongs to one backend.
    const next = await runTurn(backendAgent(config, backend), { ...request, model: undefined }, context);
    const reason = `${result.fallback ?? 'The coder'} failed with ${result.failure?.kind}, so ${backend} was tried.`;
    const warnings = [...result.warnings, reason, ...next.warnings];
    result = { ...next, fallback: backend, warnings, usage: addUsage(result.usage, next.usage) };
    // One spare with a stale key should not hide the next.
    needsFallback = !!next.failure && (isUnavailable(next.failure) || /^(?:auth|config)_/.test(next.failure.kind));
  }
  return result;
}

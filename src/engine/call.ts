import type { Agent } from '../agents/agent';
import { backendAgent } from '../agents/registry';
import { refusedTurn, type TurnContext, type TurnRequest, type TurnResult } from '../agents/request';
import { addUsage } from '../agents/usage';
import type { AgentTurn } from './roles';

/** What a direct call holds that the log does not: the whole request, which may carry secrets, and its caller's hooks. */
export interface DirectCall extends Pick<TurnContext, 'config' | 'signal' | 'onActivity' | 'onRecord'> {
  agent: Agent;
  request: TurnRequest;
  verify?: string;
  /** Each turn is added as it ends. */
  turns: TurnResult[];
}

/** A fix round stays with the session, and the fallback, that did the work. */
export function nextTurnOf({ agent, request, turns, config }: DirectCall, prompt: string): AgentTurn {
  if (turns.length === 0) return { agent, request: { ...request, prompt } };
  const { sessionId, fallback } = sumOfTurns(turns);
  const again = { ...request, prompt, sessionId, images: undefined };
  if (!fallback) return { agent, request: again };
  return { agent: backendAgent(config, fallback), request: { ...again, model: undefined } };
}

/** The last turn, with what all of them spent. */
export function sumOfTurns(turns: TurnResult[]): TurnResult {
  return turns.reduce(
    (sum, turn) => ({
      ...turn,
      sessionId: turn.sessionId ?? sum.sessionId,
      fallback: turn.fallback ?? sum.fallback,
      usage: addUsage(sum.usage, turn.usage),
      retries: sum.retries + turn.retries,
    }),
    refusedTurn(undefined),
  );
}

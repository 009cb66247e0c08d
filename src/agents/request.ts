import type { Failure } from '../base/failure';
import type { Redact } from '../base/redact';
import type { Config } from '../config/schema';
import { type Diagnostics, noDiagnostics, type SessionOptions, type Turn } from './agent';
import type { AgentEvent } from './events';
import type { Usage } from './usage';

export interface TurnRequest extends Omit<SessionOptions, 'onRecord' | 'onSpawn'>, Turn {
  idleMs: number;
  /** Only whoever set `idleMs` knows how it is raised. */
  idleAdvice?: string;
  maxRetries: number;
}

export interface TurnContext extends Pick<SessionOptions, 'onRecord' | 'onSpawn'> {
  config: Config;
  redact: Redact;
  /** Aborts on a cancel, or with a `TimeLimit`. */
  signal: AbortSignal;
  /** What the agent is doing now, in a line. */
  onActivity(text: string): void;
  /** Every event of every attempt, not yet redacted. */
  onEvent?(event: AgentEvent): void;
  /** The session has its id, which is worth keeping in case we are killed. */
  onSession?(id: string): void;
}

/** What a turn came to, over all its attempts. */
export interface TurnResult {
  failure?: Failure;
  /** The final answer or, after a failure, as much as was said. */
  answer: string;
  /** Present only where the session can be resumed. */
  sessionId?: string;
  usedTool: boolean;
  toolResults: { worked: number; failed: number };
  usage?: Usage;
  warnings: string[];
  diagnostics: Diagnostics;
  retries: number;
  /** The fallback that took the turn, if one did. */
  fallback?: string;
}

/** The result of a turn that never ran. */
export function refusedTurn(failure: Failure | undefined): TurnResult {
  const toolResults = { worked: 0, failed: 0 };
  return { failure, answer: '', usedTool: false, toolResults, warnings: [], diagnostics: noDiagnostics(), retries: 0 };
}

import type { Failure } from '../base/failure';
import type { Redact } from '../base/redact';
import type { Config } from '../config/schema';
import { type Diagnostics, noDiagnostics, type SessionOptions, type Turn } from './agent';
import type { AgentEvent } from './events';
import type { Usage } from './usage';
import { addUsage } from './usage';

export interface TurnRequest extends Omit<SessionOptions, 'onRecord' | 'onSpawn'>, Turn {
  idleMs: number;
  /** Only whoever set `idleMs` knows how it is raised. */
  idleAdvice?: string;
  maxRetries: number;
  /** A short rate limit is waited out, beyond `maxRetries`. */
  isPatient?: boolean;
  /** Its work is measured turn by turn, so a fallback may take over a session that has written, with this prompt. */
  takeOverPrompt?: string;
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
  /** What a request has cost, as soon as that is known. A later one may correct it. */
  onUsage?(agent: string, usage: Usage): void;
  /** Why no further request may be made, if none may. */
  checkBudget?(): Failure | undefined;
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
  /** Then repeating the turn could apply an edit twice. */
  mayHaveWritten: boolean;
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
  return {
    failure,
    answer: '',
    usedTool: false,
    mayHaveWritten: false,
    toolResults,
    warnings: [],
    diagnostics: noDiagnostics(),
    retries: 0,
  };
}

/** The later of two tries at one turn, with what both did and spent. */
export function joinTries(earlier: TurnResult, later: TurnResult): TurnResult {
  return {
    ...later,
    usage: addUsage(earlier.usage, later.usage),
    mayHaveWritten: earlier.mayHaveWritten || later.mayHaveWritten,
    warnings: [...new Set([...earlier.warnings, ...later.warnings])],
  };
}

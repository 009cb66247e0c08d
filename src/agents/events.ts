import type { Failure } from '../base/failure';

export interface Tokens {
  /** Includes the cached ones. */
  input: number;
  cached: number;
  output: number;
}

/** What every agent's output is translated into. All but `notice` and `warning` are signs of life. */
export type AgentEvent =
  | { type: 'session'; id: string }
  | { type: 'alive' }
  /** A whole message replaces the answer so far; a delta adds to it. */
  | { type: 'message' | 'delta'; text: string }
  /** Without an id, no `tool_end` will follow. */
  | { type: 'tool_start'; id?: string; label?: string; onlyReads?: boolean }
  | { type: 'tool_end'; id?: string; failed: boolean }
  /** The same for two calls that had the same input and the same result. */
  | { type: 'call'; fingerprint: string }
  /** Whether the model's latest reply stopped short, as at its token limit. */
  | { type: 'reply_end'; isCut: boolean }
  /** `usage` adds to the tokens, or corrects them; `usage_total` is the whole of this process, and replaces them. */
  | { type: 'usage' | 'usage_total'; tokens: Tokens }
  /** The model that really answered. */
  | { type: 'model'; name: string }
  /** The agent met an error and is retrying by itself. */
  | { type: 'notice'; failure: Failure }
  | { type: 'warning'; text: string }
  | { type: 'end'; failure?: Failure };

export const isSignOfLife = ({ type }: AgentEvent): boolean => type !== 'notice' && type !== 'warning';

import type { Cause } from './causes';
import { TimeLimit } from './timers';

/** What a reply's `error_kind` can be. */
export const ERROR_KINDS = {
  timeout: '`max_duration` ran out.',
  idle_timeout: 'No sign of life for `timeout` seconds.',
  command_not_found: 'The CLI is not installed, or not where the server looks.',
  upstream_error: 'The model API failed, or could not be reached.',
  auth_required: 'The key or login is missing or was refused.',
  rate_limited: 'A rate limit, or a quota that is used up.',
  json_decode: "The CLI's output was not the JSON lines that it should print.",
  protocol_missing_session: 'The CLI answered without a session id.',
  empty_result: 'The turn ended with no answer.',
  subprocess_error: 'The CLI could not start, crashed or was killed.',
  config_error: "A fault in `config.toml`, or in the CLI's own set-up.",
  invalid_input: 'An argument was refused.',
  session_not_found: 'This agent has no such `SESSION_ID`.',
  verify_failed: '`verify` still fails after the fix rounds. The work is kept.',
  scope_violation: 'A file outside `write_scope` changed. Nothing is deleted.',
  cancelled: 'The host cancelled the call, or the server is closing.',
  unexpected_exception: 'A fault in the server itself.',
} as const;

/** What can block a task, though it never fails a call. */
export type BlockKind = 'cap' | 'conflict' | 'interrupted' | 'malformed';

/** Whatever went wrong, from an agent's output to the lead's reply. */
export interface Failure {
  kind: keyof typeof ERROR_KINDS | BlockKind;
  /** What happened. */
  message: string;
  /** What to do about it. */
  suggestion?: string;
  /** The same request may work a moment later. */
  transient?: boolean;
  cause?: Cause;
  /** When the service has said that it will work again. */
  retryAtMs?: number;
}

export const isFailure = (value: object): value is Failure => 'kind' in value && 'message' in value;

export const invalidInput = (message: string): Failure => ({ kind: 'invalid_input', message });

export const unexpected = (error: unknown): Failure => ({
  kind: 'unexpected_exception',
  message: String(error),
  suggestion: 'Check free disk space and permissions; otherwise this is a fault in ccg-mcp.',
});

export const describeFailure = ({ message, suggestion = '' }: Failure): string => `${message} ${suggestion}`.trim();

/** A `Failure` on its way up the stack. Its message is written for the user. Text alone refuses their input. */
export class FailureError extends Error {
  readonly failure: Failure;

  constructor(reason: Failure | string) {
    const failure = typeof reason === 'string' ? invalidInput(reason) : reason;
    super(describeFailure(failure));
    this.failure = failure;
  }
}

export function throwIf(failure: Failure | undefined): void {
  if (failure) throw new FailureError(failure);
}

/** The value, unless it is a failure. */
export function orThrow<Value extends object>(value: Value | Failure): Value {
  if (isFailure(value)) throw new FailureError(value);
  return value;
}

export function abortFailure({ reason }: AbortSignal): Failure {
  if (!(reason instanceof TimeLimit)) return { kind: 'cancelled', message: 'The call was cancelled.' };
  const message = `Stopped at the time limit of ${Math.round(reason.limitMs / 100) / 10} s.`;
  return { kind: 'timeout', message, suggestion: 'Raise max_duration, or split the task.' };
}

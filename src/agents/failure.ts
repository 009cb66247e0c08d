import { TimeLimit } from '../process/timers';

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

export type ErrorKind = keyof typeof ERROR_KINDS;

export interface Failure {
  kind: ErrorKind;
  /** What happened. */
  message: string;
  /** What to do about it. */
  suggestion?: string;
  /** The same request may work a moment later. */
  transient?: boolean;
  cause?: 'network' | 'outage' | 'no_sandbox';
}

export const isFailure = (value: object): value is Failure => 'kind' in value && 'message' in value;

export const invalidInput = (message: string): Failure => ({ kind: 'invalid_input', message });

export const sessionNotFound = (message: string): Failure => ({
  kind: 'session_not_found',
  message,
  suggestion: 'Pass the SESSION_ID that this tool returned, with the same cd, or leave it out for a new session.',
});

export function abortFailure({ reason }: AbortSignal): Failure {
  if (!(reason instanceof TimeLimit)) return { kind: 'cancelled', message: 'The call was cancelled.' };
  return {
    kind: 'timeout',
    message: `Stopped at the time limit of ${Math.round(reason.limitMs / 100) / 10} s.`,
    suggestion: 'Raise max_duration, or split the task.',
  };
}

const BAD_KEY = /api key (?:is )?(?:not valid|expired|invalid)|(?:invalid|incorrect) (?:x-)?api[ -]key/i;
const QUOTA =
  /usage limit|daily quota|quota exceeded|exceeded your current quota|insufficient[ _](?:quota|balance)|余额不足/i;
const NETWORK =
  /waiting for network|connection (?:failed|refused|error|reset)|error sending request|fetch failed|unable to connect|ECONN|ENOTFOUND|EAI_AGAIN|ETIMEDOUT/i;
const OUTAGE = /high demand|overloaded|at capacity|stream disconnected|timed out|premature close|terminated/i;

/** Sorts an API error. `status` must come from a field or a fixed phrase: "140123 tokens" holds a 401 too. */
export function apiFailure(message: string, status?: number): Failure {
  if (status === 402 || (status !== 401 && QUOTA.test(message))) {
    return { kind: 'rate_limited', message, suggestion: 'The quota is used up: top it up, or use another agent.' };
  }
  if (status === 401 || status === 403 || BAD_KEY.test(message)) return { kind: 'auth_required', message };
  if (status === 429) {
    return { kind: 'rate_limited', message, transient: true, suggestion: 'Wait a minute, or use another agent.' };
  }
  if (!status && NETWORK.test(message)) return { kind: 'upstream_error', message, transient: true, cause: 'network' };
  if (status ? status >= 500 || status === 408 : OUTAGE.test(message)) {
    const suggestion = 'Try again later, or use another agent.';
    return { kind: 'upstream_error', message, transient: true, cause: 'outage', suggestion };
  }
  return { kind: 'upstream_error', message, suggestion: 'Check the model name and the size of the prompt.' };
}

/** Names the proxy variables but not their values, which may hold a password. */
export function networkAdvice(env: Record<string, string | undefined>): string {
  const proxies = Object.keys(env).filter((name) => /^(?:https?|all)_proxy$/i.test(name) && env[name]);
  return proxies.length > 0
    ? `Check the network, the API's URL and the proxy in ${proxies.join(', ')}.`
    : "Check the network and the API's URL. If you need a proxy, set HTTPS_PROXY in the agent's env.";
}

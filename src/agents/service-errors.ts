// What the services' errors mean, and what to advise.
import type { Failure } from '../base/failure';

export const sessionNotFound = (message: string): Failure => ({
  kind: 'session_not_found',
  message,
  suggestion: 'Pass the SESSION_ID that this tool returned, with the same cd, or leave it out for a new session.',
});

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

export const RUN_BY_HAND = 'Run the CLI by hand to see why, and check that it is up to date.';

export function lineTooLong(name: string): Failure {
  const suggestion = 'Ask for a shorter answer, or for it to be written to a file.';
  return { kind: 'json_decode', message: `${name} printed a line above the limit of 8 MiB.`, suggestion };
}

// What the services' errors mean, and what to advise.
import type { Cause } from '../base/causes';
import { isoTime, treatmentOf } from '../base/causes';
import type { Failure } from '../base/failure';
import { resetTimeIn } from './reset-time';

export const sessionNotFound = (message: string): Failure => ({
  kind: 'session_not_found',
  cause: 'lost_session',
  message,
  suggestion: 'Pass the SESSION_ID that this tool returned, with the same cd, or leave it out for a new session.',
});

const BAD_KEY = /api key (?:is |appears to be )?(?:not valid|expired|invalid)|(?:invalid|incorrect) (?:x-)?api[ -]key/i;

/** What the services say, by what it means. The words decide before the status, which is often misleading. The first match wins. */
const WORDS: [Cause, ...RegExp[]][] = [
  ['rate', /(?:concurrency|usage) allocated quota/i],
  [
    'balance',
    /insufficient[ _](?:quota|balance|credits)|package has expired|arrearage|in good standing|key limit exceeded|out of credits|credit balance is too low/i,
    /余额不足|欠费|套餐已到期|额度不足|额度已用尽/,
  ],
  [
    'quota',
    /usage limit|daily quota|quota exceeded|exceeded your current quota|limit exhausted|exhausted your capacity/i,
    /使用上限/,
  ],
  ['model', /plan does not (?:yet )?include|no available channel/i, /暂未开放|无可用渠道/],
  ['region', /in your region|territory not supported|location is not supported/i],
  [
    'content_filter',
    /unsafe or sensitive content|content exists risk|inappropriate content|content[ _](?:filter|policy)/i,
    /不安全或敏感内容/,
  ],
  [
    'overflow',
    /prompt (?:is )?too long|model token limit|context window|context[ _]length|range of input length|input token count.{0,30}exceeds/i,
    /prompt ?超长/i,
  ],
  ['image', /allowed values: \['text'\]|support images?\b|image.{0,30}not supported|unknown variant `image/i],
  [
    'history',
    /thinking.{0,40}must be passed back|invalid `?signature`? in|encrypted[ _]content|thought[ _]signature|tool_use`? ids were found/i,
  ],
  ['overloaded', /overloaded|at capacity/i, /访问量过大/],
];

const BY_STATUS: Record<number, Cause> = {
  402: 'balance',
  404: 'model',
  408: 'outage',
  413: 'overflow',
  429: 'rate',
  529: 'overloaded',
};

const NETWORK =
  /waiting for network|connection (?:failed|refused|error|reset)|error sending request|fetch failed|unable to connect|ECONN|ENOTFOUND|EAI_AGAIN|ETIMEDOUT/i;
const OUTAGE = /high demand|stream disconnected|timed out|premature close|terminated/i;

const LIMITS: (Cause | undefined)[] = ['rate', 'quota', 'balance'];

/** Sorts an API error. `status` must come from a field or a fixed phrase: "140123 tokens" holds a 401 too. */
export function apiFailure(message: string, status?: number): Failure {
  const said = WORDS.find(([, ...patterns]) => patterns.some((pattern) => pattern.test(message)))?.[0];
  if (!said && (status === 401 || status === 403 || BAD_KEY.test(message))) return { kind: 'auth_required', message };
  const cause = said ?? causeBesidesWords(message, status);
  if (!cause)
    return { kind: 'upstream_error', message, suggestion: 'Check the model name and the size of the prompt.' };

  const failure = failureFor(cause, message);
  const kind = LIMITS.includes(cause) || (cause === 'overloaded' && status === 429) ? 'rate_limited' : failure.kind;
  const retryAtMs = cause === 'quota' || cause === 'rate' ? resetTimeIn(message, Date.now()) : undefined;
  if (!retryAtMs) return { ...failure, kind };
  return {
    ...failure,
    kind,
    retryAtMs,
    suggestion: `It resets at ${isoTime(retryAtMs)}: wait until then, or use another agent.`,
  };
}

function causeBesidesWords(message: string, status: number | undefined): Cause | undefined {
  if (status) return BY_STATUS[status] ?? (status >= 500 ? 'outage' : undefined);
  if (NETWORK.test(message)) return 'network';
  return OUTAGE.test(message) ? 'outage' : undefined;
}

export function failureFor(cause: Cause, message: string): Failure {
  const { advice, waitsS, awaitsReset } = treatmentOf({ cause });
  return {
    kind: 'upstream_error',
    message,
    cause,
    suggestion: advice,
    transient: waitsS !== undefined && !awaitsReset,
  };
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

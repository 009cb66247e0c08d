/** `setTimeout` fires at once above this, which is almost 25 days. */
const MAX_DELAY_MS = 2 ** 31 - 1;

export function startTimer(delayMs: number, onElapsed: () => void): NodeJS.Timeout {
  return setTimeout(onElapsed, Math.min(Math.max(delayMs, 0), MAX_DELAY_MS));
}

/** The promise's value, or undefined when the time runs out first. */
export async function within<T>(limitMs: number, promise: Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const elapsed = new Promise<undefined>((resolve) => {
    timer = startTimer(limitMs, () => resolve(undefined));
  });
  try {
    return await Promise.race([promise, elapsed]);
  } finally {
    clearTimeout(timer);
  }
}

/** The promise's value, or undefined when the signal aborts first. */
export async function unlessAborted<T>(signal: AbortSignal, promise: Promise<T>): Promise<T | undefined> {
  if (signal.aborted) return undefined;
  let onAbort = (): void => {};
  const aborted = new Promise<undefined>((resolve) => {
    onAbort = () => resolve(undefined);
    signal.addEventListener('abort', onAbort);
  });
  try {
    return await Promise.race([promise, aborted]);
  } finally {
    signal.removeEventListener('abort', onAbort);
  }
}

/** The reason of a signal that `withTimeLimit` aborted. */
export class TimeLimit {
  constructor(readonly limitMs: number) {}
}

/** Runs `work` with a signal that aborts with `cancel`, or with a `TimeLimit` once the time is up. */
export async function withTimeLimit<T>(
  limitMs: number,
  cancel: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const forward = (): void => controller.abort(cancel.reason);
  const timer = startTimer(limitMs, () => controller.abort(new TimeLimit(limitMs)));
  if (cancel.aborted) forward();
  cancel.addEventListener('abort', forward);
  try {
    return await work(controller.signal);
  } finally {
    clearTimeout(timer);
    cancel.removeEventListener('abort', forward);
  }
}

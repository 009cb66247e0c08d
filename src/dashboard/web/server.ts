// The page's side of the API.
import { useEffect, useRef, useState } from 'preact/hooks';

const RECONNECT_MS = 1000;
const token = new URLSearchParams(location.search).get('token') ?? '';

type Query = Record<string, string | number | undefined>;

export function apiUrl(path: string[], query: Query = {}): string {
  const given = Object.entries({ ...query, token }).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return `/api/${path.map(encodeURIComponent).join('/')}?${new URLSearchParams(given)}`;
}

export class ApiError extends Error {
  constructor(
    message: string,
    readonly isStale = false,
  ) {
    super(message);
  }
}

export async function request<T>(url: string, body?: object): Promise<T> {
  const response = await fetch(url, body && { method: 'POST', body: JSON.stringify(body) });
  if (response.ok) return response.json();
  const refusal = await response.json().catch(() => ({ error: response.statusText }));
  throw new ApiError(refusal.error, refusal.stale);
}

/** What `url` gives, asked for again whenever `version` changes. The last answer stays on show meanwhile. */
export function useData<T>(url: string, version: unknown): { data?: T; error?: string } {
  const [state, setState] = useState<{ url?: string; data?: T; error?: string }>({});
  const order = useRef({ asked: 0, shown: 0 });
  useEffect(() => {
    const turn = ++order.current.asked;
    // An answer that a newer one has overtaken is dropped, but one that is merely slow is not.
    const show = (answer: typeof state): void => {
      if (turn < order.current.shown) return;
      order.current.shown = turn;
      setState({ url, ...answer });
    };
    request<T>(url).then(
      (data) => show({ data }),
      (error: unknown) => error instanceof ApiError && show({ error: error.message }),
    );
  }, [url, version]);
  return state.url?.split('?')[0] === url.split('?')[0] ? state : {};
}

/** `version` rises with each change in the project, and on each reconnection. */
export function useChanges(project: string): { version: number; isOnline: boolean } {
  const [state, setState] = useState({ version: 0, isOnline: true });
  useEffect(() => {
    let source: EventSource;
    let retry: ReturnType<typeof setTimeout>;
    function connect(): void {
      source = new EventSource(apiUrl([project, 'changes']));
      source.onmessage = () => setState(({ version }) => ({ version: version + 1, isOnline: true }));
      // The browser gives up by itself on some failures.
      source.onerror = () => {
        source.close();
        setState(({ version }) => ({ version, isOnline: false }));
        retry = setTimeout(connect, RECONNECT_MS);
      };
    }
    connect();
    return () => {
      source.close();
      clearTimeout(retry);
    };
  }, [project]);
  return state;
}

/** The time, ticking each second while `isTicking`. */
export function useNow(isTicking: boolean): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = isTicking ? setInterval(() => tick(Date.now()), 1000) : undefined;
    return () => clearInterval(timer);
  }, [isTicking]);
  return Date.now();
}

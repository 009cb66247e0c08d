import { useEffect, useState } from 'preact/hooks';

/** `#/PROJECT/runs/RUN/TASK`, or `#/PROJECT/usage`. */
export interface Route {
  project?: string;
  page?: string;
  run?: string;
  task?: string;
}

export const link = (...parts: string[]): string => `#/${parts.map(encodeURIComponent).join('/')}`;

function readRoute(): Route {
  try {
    const [project, page, run, task] = location.hash.slice(2).split('/').map(decodeURIComponent);
    return { project, page, run, task };
  } catch {
    return {};
  }
}

export function useRoute(): Route {
  const [route, setRoute] = useState(readRoute);
  useEffect(() => {
    const update = (): void => setRoute(readRoute());
    addEventListener('hashchange', update);
    return () => removeEventListener('hashchange', update);
  }, []);
  return route;
}

import { searchable } from '../base/text';
import type { Actor } from '../board/events';
import { type Entry, toEntry } from '../board/history';
import { selectEvents } from '../store/queries';
import { loadRun, type Project, unlessNewer } from './project';

const DEFAULT_HISTORY = 20;

export interface HistoryFilter {
  run?: string;
  task?: string;
  last?: number;
  from?: Actor;
  search?: string;
}

/** The last messages that match, oldest first. It reads backwards, and only as far as it must. */
export function readHistory(project: Project, filter: HistoryFilter): (Entry & { run?: string })[] {
  const { run: runId, task, last = DEFAULT_HISTORY, from, search = '' } = filter;
  const needle = searchable(search);
  const found: (Entry & { run?: string })[] = [];
  for (let page = selectEvents(project.db, Number.MAX_SAFE_INTEGER, runId); page.length > 0; ) {
    for (const { event, ...row } of page) {
      const entry = event && unlessNewer(() => toEntry({ ...row, event }, () => loadRun(project, row.run)));
      if (!entry || (from && entry.from !== from) || (task && (entry.task ?? task) !== task)) continue;
      if (!needle || searchable(entry.text).includes(needle)) found.push({ ...(!runId && { run: row.run }), ...entry });
      if (found.length >= last) return found.reverse();
    }
    page = selectEvents(project.db, page.at(-1)?.id ?? 0, runId);
  }
  return found.reverse();
}

/** The messages since a revision, and the revision that they reach. */
export function readHistorySince(
  project: Project,
  runId: string,
  revision: number,
): { entries: (Entry & { atMs: number })[]; revision: number } {
  const fresh = project.log.events(runId, revision);
  const entries = fresh.flatMap((logged) => {
    const entry = toEntry(logged, () => loadRun(project, runId));
    return entry ? { ...entry, atMs: logged.atMs } : [];
  });
  return { entries, revision: fresh.at(-1)?.seq ?? revision };
}

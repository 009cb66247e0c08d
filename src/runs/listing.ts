import { shorten } from '../base/text';
import { type RunFilter, type RunRow, selectRuns, wasUndone } from '../store/queries';
import { type Status, statusOf } from './ownership';
import type { Project } from './project';
import { unlessNewer } from './project';

const OPEN = ['needs_lead', 'running'];
const CLOSED = ['accepted', 'cancelled', 'failed'];
const GROUPS = new Map([
  ['open', [...OPEN, 'interrupted']],
  ['waiting', ['needs_lead', 'interrupted']],
]);
const URGENCY: Partial<Record<Status, number>> = { needs_lead: 0, interrupted: 1, running: 2 };

export interface RunSummary {
  run: string;
  mode: string;
  status: Status;
  undone?: true;
  goal: string;
  agents: string[];
  updated: string;
  cost_usd?: number;
}

/** A `status` may also be `open`, or `waiting` for all that cannot go on without the lead. */
export type ListFilter = Omit<RunFilter, 'statuses'> & { status?: string };

/** Those that need the lead come first, then those under way, then the rest by age. */
export function listRuns(project: Project, { status, ...filter }: ListFilter): RunSummary[] {
  const isClosed = CLOSED.includes(status ?? '');
  const wanted = status ? [isClosed ? [status] : OPEN] : [['needs_lead'], ['running'], CLOSED];
  return wanted
    .flatMap((statuses) => selectRuns(project.db, { ...filter, statuses }))
    .map((row) => summarise(project, row))
    .filter((run) => !status || (GROUPS.get(status) ?? [status]).includes(run.status))
    .sort((a, b) => (URGENCY[a.status] ?? 3) - (URGENCY[b.status] ?? 3))
    .slice(0, filter.limit);
}

/** A row cannot know that its owner has died. One without an owner has nothing under way, so it is right as it is. */
function summarise(project: Project, { id, mode, status, goal, agents, updated, cost, owner }: RunRow): RunSummary {
  const mayBeStale = status === 'running' || (status === 'needs_lead' && owner !== null);
  return {
    run: id,
    mode,
    status: (mayBeStale && unlessNewer(() => statusOf(project, id))) || (status as Status),
    undone: (CLOSED.includes(status) && wasUndone(project.db, id)) || undefined,
    goal: shorten(goal.trim().split('\n', 1)[0] ?? '', 100),
    agents,
    updated: `${new Date(updated).toISOString().slice(0, 19)}Z`,
    cost_usd: cost === null ? undefined : Number(cost.toFixed(6)),
  };
}

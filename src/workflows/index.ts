import type { BoardEvent } from '../board/events';
import type { Run } from '../board/run';
import type { RunSpec } from '../board/spec';
import { type Action, isWork, type Workflow } from './action';
import { arena, arenaReport } from './arena';
import { direct } from './direct';
import { max, maxReport } from './max';
import { parallel } from './parallel';
import { serial } from './serial';

export interface Mode {
  workflow: Workflow;
  /** Writers get worktrees, and their work lands on approval. */
  isolated?: boolean;
  /** What it takes besides a goal. */
  tasks?: 'required' | 'optional';
  roles?: boolean;
  report?(run: Run): object | undefined;
}

export const MODES: Record<RunSpec['mode'], Mode> = {
  direct: { workflow: direct },
  serial: { workflow: serial },
  parallel: { workflow: parallel, isolated: true, tasks: 'required' },
  arena: { workflow: arena, roles: true, report: arenaReport },
  max: { workflow: max, isolated: true, tasks: 'optional', report: maxReport },
};

export const modeOf = ({ spec }: Run): Mode => MODES[spec.mode];

export const nextActions = (run: Run): Action[] => (run.closed ? [] : modeOf(run).workflow(run));

/** The moves that follow at once, with no step to take. */
export const nextCommits = (run: Run): BoardEvent[] =>
  nextActions(run).flatMap((action) => (action.type === 'commit' && !action.dueAtMs ? action.events : []));

/** Whether a supervisor has anything to do: a step to see through, an action to take, or a worktree to put away. */
export function needsSupervisor(run: Run): boolean {
  const hasWorktrees = [...run.tasks.values()].some(({ folder }) => folder.path);
  return run.busy.steps > 0 || (run.closed ? hasWorktrees : nextActions(run).some(isWork));
}

/** An open run's status, supposing that its supervisor lives. */
export function openStatus(run: Run): 'running' | 'needs_lead' {
  return nextActions(run).some(({ type }) => type === 'await_lead') ? 'needs_lead' : 'running';
}

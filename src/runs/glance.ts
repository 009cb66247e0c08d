// The little that a host's hook, monitor and status line ask. They run often, so this imports little.
import { selectCostSince } from '../store/queries';
import { nextActions } from '../workflows';
import { listRuns, type RunSummary } from './listing';
import { existingProject, loadRun, type Project, unlessNewer } from './project';

const LISTED_RUNS = 50;

export interface WaitingRun extends RunSummary {
  /** The last event about what the lead must decide. */
  sinceSeq: number;
  /** The same for as long as the run waits for one decision. */
  wait: string;
}

const listOpen = (project: Project): RunSummary[] => listRuns(project, { status: 'open', limit: LISTED_RUNS });
const needsLead = ({ mode, status }: RunSummary): boolean => mode !== 'direct' && status !== 'running';

export function runsNeedingLead(cwd: string): WaitingRun[] {
  const project = existingProject(cwd);
  if (!project) return [];
  return listOpen(project)
    .filter(needsLead)
    .flatMap((summary) => {
      const run = unlessNewer(() => loadRun(project, summary.run));
      if (!run) return [];
      // Other tasks may work on meanwhile.
      const awaited = nextActions(run).flatMap((action) =>
        action.type === 'await_lead' ? (run.tasks.get(action.task ?? '') ?? []) : [],
      );
      const sinceSeq = awaited.length > 0 ? Math.max(...awaited.map(({ lastSeq }) => lastSeq)) : run.revision;
      const wait =
        summary.status === 'interrupted' ? `${run.id} ${run.decidedSeq} interrupted` : `${run.id} ${sinceSeq}`;
      return { ...summary, sinceSeq, wait };
    });
}

export function glanceAt(cwd: string): { running: number; waiting: number; costUsd: number } {
  const project = existingProject(cwd);
  const open = project ? listOpen(project) : [];
  return {
    running: open.filter(({ status }) => status === 'running').length,
    waiting: open.filter(needsLead).length,
    costUsd: project ? selectCostSince(project.db, new Date().setHours(0, 0, 0, 0)) : 0,
  };
}

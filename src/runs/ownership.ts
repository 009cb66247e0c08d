import { ownCommand } from '../base/package';
import type { Run } from '../board/run';
import { stateDir } from '../config/paths';
import { startDetached } from '../process/detach';
import { identify, isRunning } from '../process/identity';
import { needsSupervisor, openStatus } from '../workflows';
import { loadRun, type Project } from './project';

export type Status = 'running' | 'needs_lead' | 'interrupted' | 'accepted' | 'cancelled' | 'failed';

/** By the process itself, not by a heartbeat: a late heartbeat may only mean that the laptop slept. */
export function liveOwner({ owners }: Project, runId: string): string | undefined {
  const { owner } = owners.of(runId);
  return owner && isRunning(owner) ? owner : undefined;
}

export function statusOf(project: Project, runId: string): Status {
  const revision = loadRun(project, runId).revision;
  const isOwned = liveOwner(project, runId) !== undefined;
  const run = loadRun(project, runId);
  // An owner may have come or gone between the two looks.
  if (run.revision !== revision) return statusOf(project, runId);
  return run.closed ?? (!isOwned && needsSupervisor(run) ? 'interrupted' : openStatus(run));
}

/** Starts a supervisor if the run has work and none. Call it in the transaction that made the work. */
export function ensureSupervisor(project: Project, run: Run): void {
  if (!(needsSupervisor(run) || (run.closed && run.spec.isolated)) || liveOwner(project, run.id)) return;
  // Only its caller has a direct call's request, so nobody else can take it further.
  if (run.spec.mode === 'direct' && !run.closed) return;
  const epoch = project.owners.of(run.id).epoch + 1;
  const command = ownCommand('supervise', project.root, run.id, String(epoch));
  const pid = startDetached(command, stateDir(), { CCG_HOME: stateDir() });
  project.owners.set(run.id, pid === undefined ? null : identify(pid), epoch);
}

import { FailureError } from '../base/failure';
import type { BoardEvent } from '../board/events';
import { type Run, spanInUsersTree } from '../board/run';
import { MAIN_TASK } from '../board/spec';
import type { Config } from '../config/schema';
import { usersWorkspace } from '../engine/measure';
import { warningEvents } from '../engine/steps/context';
import { nextCommits } from '../workflows';
import { type Decision, decide, staleness } from '../workflows/decide';
import { showPath } from '../workspace/git';
import { diffTrees } from '../workspace/trees';
import { configForLead } from './lead';
import { ensureSupervisor, liveOwner, statusOf } from './ownership';
import { loadRun, type Project } from './project';
import { capsFrom } from './spec';
import { storable } from './storable';
import { checkTasks } from './task-check';
import { undoRun } from './undo';
import { waitForLead } from './wait';

/** How long a supervisor gets to stop its workers by itself, and a fresh one to do it instead. */
const CANCEL_MS = { own: 10_000, forced: 60_000 };

/** The run has moved on since the lead looked at it. */
export class StaleDecision extends FailureError {}

/** Carries out a decision of the lead's, from a tool, a command or the dashboard. A refusal throws, and changes nothing. */
export async function act(project: Project, runId: string, given: Decision): Promise<void> {
  const { config } = configForLead();
  const decision = storable(given, config);
  if (decision.action === 'undo') return undoRun(project, current(project, runId, decision));
  const drift = decision.action === 'approve' ? await driftWarning(loadRun(project, runId)) : [];
  project.log.transaction(() => {
    const run = current(project, runId, decision);
    // Resuming an interrupted run is only this: a supervisor, which recovers first.
    const isRevival =
      decision.action === 'resume' && run.spec.mode !== 'direct' && statusOf(project, runId) === 'interrupted';
    if (!isRevival) project.log.append(runId, [...eventsFor(run, decision, config), ...drift]);
    project.log.append(runId, nextCommits(run));
    ensureSupervisor(project, run);
  });
  if (decision.action === 'cancel') await awaitStop(project, runId);
}

/** The run, if the decision was made on it as it is now. */
function current(project: Project, runId: string, decision: Decision): Run {
  const run = loadRun(project, runId);
  const stale = staleness(run, decision);
  if (stale) throw new StaleDecision(stale);
  if (run.spec.mode === 'direct' && statusOf(project, runId) === 'running') {
    throw new FailureError('That call is still running. Stop it in the window that made it.');
  }
  return run;
}

function eventsFor(run: Run, decision: Decision, config: Config): BoardEvent[] {
  const events = decide(run, decision, capsFrom(config));
  if ('error' in events) throw new FailureError(events.error);
  const planned = events.flatMap((event) => (event.type === 'tasks_planned' ? event.tasks : []));
  checkTasks(planned, config, run.spec.cwd);
  return events;
}

async function awaitStop(project: Project, runId: string): Promise<void> {
  await waitForLead(project, runId, { limitMs: CANCEL_MS.own });
  const stuck = liveOwner(project, runId);
  if (!stuck && loadRun(project, runId).busy.steps === 0) return;
  // It hangs or died. Its successor finds the workers from the record.
  if (stuck) process.kill(Number.parseInt(stuck, 10), 'SIGKILL');
  project.log.transaction(() => {
    project.owners.set(runId, null, project.owners.of(runId).epoch);
    ensureSupervisor(project, loadRun(project, runId));
  });
  await waitForLead(project, runId, { limitMs: CANCEL_MS.forced });
}

/** The lead's own edits cannot be stopped, so an approval says where the tree is no longer what was checked. */
async function driftWarning(run: Run): Promise<BoardEvent[]> {
  const span = run.spec.isolated ? undefined : spanInUsersTree(run);
  if (!span || run.closed) return [];
  const checked = run.tasks.get(MAIN_TASK)?.round.verifiedTree ?? span.after;
  const changes = await usersWorkspace(run.spec.cwd)
    .then(async ({ git, snapshot }) => diffTrees(git, checked, (await snapshot()).tree))
    .catch(() => []);
  const paths = changes.slice(0, 10).map(({ path }) => showPath(path));
  return warningEvents(paths.length > 0 ? [`Drift: changed since the work was checked: ${paths.join(', ')}`] : []);
}

import type { BoardEvent } from '../board/events';
import { type Run, spanInUsersTree } from '../board/run';
import { MAIN_TASK } from '../board/spec';
import type { Config } from '../config/schema';
import { UserError } from '../config/user-error';
import { usersWorkspace } from '../delegate/measure';
import { nextCommits } from '../workflows';
import { type Decision, decide, staleness } from '../workflows/decide';
import { GitError, showPath } from '../workspace/git';
import { diffTrees } from '../workspace/trees';
import { undoSpan } from '../workspace/undo';
import { checkTasks } from './agents';
import { ensureSupervisor, liveOwner, statusOf } from './ownership';
import { loadRun, type Project } from './project';
import { configForLead, throwIf } from './refusal';
import { capsFrom } from './spec';
import { warningEvents } from './steps/context';
import { storable } from './storable';
import { waitForLead } from './wait';

/** How long a supervisor gets to stop its workers by itself, and a fresh one to do it instead. */
const CANCEL_MS = { own: 10_000, forced: 60_000 };

/** The run has moved on since the lead looked at it. */
export class StaleDecision extends UserError {}

/** Carries out a decision of the lead's, from a tool, a command or the dashboard. A refusal throws, and changes nothing. */
export async function act(project: Project, runId: string, given: Decision): Promise<void> {
  const { config } = configForLead();
  const decision = storable(given, config);
  if (decision.action === 'undo') return undo(project, runId, decision);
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
    throw new UserError('That call is still running. Stop it in the window that made it.');
  }
  return run;
}

function eventsFor(run: Run, decision: Decision, config: Config): BoardEvent[] {
  const events = decide(run, decision, capsFrom(config));
  if ('error' in events) throw new UserError(events.error);
  throwIf(
    checkTasks(
      events.flatMap((event) => (event.type === 'tasks_planned' ? event.tasks : [])),
      config,
      run.spec.cwd,
    ),
  );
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
  const checked = run.tasks.get(MAIN_TASK)?.checkedTree ?? span.after;
  const changes = await usersWorkspace(run.spec.cwd)
    .then(async ({ git, snapshot }) => diffTrees(git, checked, (await snapshot()).tree))
    .catch(() => []);
  const paths = changes.slice(0, 10).map(({ path }) => showPath(path));
  return warningEvents(paths.length > 0 ? [`Drift: changed since the work was checked: ${paths.join(', ')}`] : []);
}

async function undo(project: Project, runId: string, decision: Decision): Promise<void> {
  const run = current(project, runId, decision);
  const span = spanInUsersTree(run);
  if (run.undoneAt) throw new UserError(`The run is undone already. What that removed is at ${run.undoneAt}.`);
  if (run.busy.steps > 0 || liveOwner(project, runId))
    throw new UserError('The run has a step under way. Cancel it, and then undo.');
  if (!span || (span.before === span.after && span.modes.length === 0)) {
    throw new UserError('There is nothing to undo: no change to your tree was measured for this run.');
  }
  const result = await usersWorkspace(run.spec.cwd)
    .then((workspace) => undoSpan(workspace, runId, span))
    .catch((error: unknown) => {
      throw error instanceof GitError ? new UserError(`Nothing was undone: ${error.message}.`) : error;
    });
  if ('conflicts' in result) {
    const paths = result.conflicts.slice(0, 20).map(showPath).join(', ');
    throw new UserError(
      `Nothing was undone, because later edits conflict in: ${paths}. Take those back first, or edit by hand.`,
    );
  }
  project.log.transaction(() => {
    const { closed } = loadRun(project, runId);
    const closing: BoardEvent[] = closed
      ? []
      : [{ type: 'closed', actor: 'lead', status: 'cancelled', reason: 'undone' }];
    project.log.append(runId, [...closing, { type: 'undone', actor: 'lead', keptAt: result.keptAt }]);
  });
}

import { defaultConfig, loadConfig } from '../agents/config';
import { refuseNesting } from '../agents/preflight';
import { FailureError, throwIf } from '../base/failure';
import type { BoardEvent } from '../board/events';
import type { Run } from '../board/run';
import { hasWritten } from '../board/run';
import { MAIN_TASK } from '../board/spec';
import type { Config } from '../config/schema';
import { toMeasuringFault, usersWorkspace } from '../engine/measure/users-tree';
import { warningEvents } from '../engine/steps/context';
import { driftWarning } from '../engine/steps/land';
import { killIdentified } from '../process/identity';
import { withLock } from '../process/lock';
import { nextCommits } from '../workflows';
import { type Decision, decide, staleness } from '../workflows/decide';
import { pathsChangedIn } from '../workspace/meter';
import { configForLead } from './lead';
import { whenNoteArrives } from './note';
import { ensureSupervisor, liveOwner, statusOf } from './ownership';
import { decisionLock, loadRun, type Project } from './project';
import { capsFrom } from './spec';
import { storable } from './storable';
import { checkTasks } from './task-check';
import { undoRun } from './undo';
import { waitForLead } from './wait';

/** How long a supervisor gets to stop its workers by itself, and a fresh one to do it instead. */
const CANCEL_MS = { own: 10_000, forced: 60_000 };
const LANDING_MS = 600_000;

/** The run has moved on since the lead looked at it. */
export class StaleDecision extends FailureError {}

/** Carries out a decision of the lead's, from a tool, a command or the dashboard. A refusal throws, and changes nothing. */
export async function act(project: Project, runId: string, given: Decision): Promise<{ note_reaches?: string }> {
  const { config, decision } = vetted(given);
  const { action } = decision;
  loadRun(project, runId);
  const carryOut = (): Promise<boolean> => tryDecision(project, runId, decision, config);
  // An undo takes more than one transaction, so decisions take turns. A note changes nothing that it relies on.
  const lock = decisionLock(project, runId);
  while (!(await (action === 'note' ? carryOut() : withLock(lock, carryOut)))) await awaitLanding(project, runId);
  if (action === 'cancel') await awaitStop(project, runId);
  return action === 'note' ? { note_reaches: whenNoteArrives(loadRun(project, runId), decision.text) } : {};
}

/** Stopping a run, and taking it back, need nothing from the config, so a broken one does not stand in their way. */
function vetted(given: Decision): { config: Config; decision: Decision } {
  throwIf(refuseNesting());
  const isRetreat = given.action === 'cancel' || given.action === 'undo';
  // Without the config we would not know which tokens to hide in the text.
  if (isRetreat && 'error' in loadConfig()) return { config: defaultConfig(), decision: { ...given, text: undefined } };
  const { config } = configForLead();
  return { config, decision: storable(given, config) };
}

/** Returns false, having done nothing, where a landing has got in first and must be seen through. */
async function tryDecision(project: Project, runId: string, decision: Decision, config: Config): Promise<boolean> {
  const { action } = decision;
  if (action === 'undo') {
    const run = current(project, runId, decision);
    if (isLanding(run)) return false;
    await undoRun(project, run);
    return true;
  }
  const seen = action === 'approve' ? await lookAtUsersTree(loadRun(project, runId)) : undefined;
  return project.log.transaction(() => {
    const run = current(project, runId, decision);
    if (action === 'cancel' && isLanding(run)) return false;
    // Resuming an interrupted run is only this: a supervisor, which recovers first.
    const isRevival = action === 'resume' && run.spec.mode !== 'direct' && statusOf(project, runId) === 'interrupted';
    const events = isRevival ? [] : eventsFor(run, decision, config);
    project.log.append(
      runId,
      events.flatMap((event) =>
        event.type === 'approved' ? [{ ...event, tree: seen?.tree }, ...warningEvents(seen?.warnings ?? [])] : event,
      ),
    );
    project.log.append(runId, nextCommits(run));
    ensureSupervisor(project, run);
    return true;
  });
}

const isLanding = ({ landing, isPublishing, closed }: Run): boolean =>
  (landing !== undefined || isPublishing === true) && !closed;

async function awaitLanding(project: Project, runId: string): Promise<void> {
  project.log.transaction(() => ensureSupervisor(project, loadRun(project, runId)));
  await waitForLead(project, runId, { limitMs: LANDING_MS });
  if (isLanding(loadRun(project, runId)))
    throw new FailureError('The run was approved first, and is still landing. Undo it once it has.');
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
  // The user's default says nothing about a run that measured no change, as outside git.
  const usual = run.integration || hasWritten(run) ? config.team.land : undefined;
  const events = decide(run, { ...decision, land: decision.land ?? usual }, capsFrom(config));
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
  if (stuck) killIdentified(stuck);
  project.log.transaction(() => {
    project.owners.set(runId, null, project.owners.of(runId).epoch);
    ensureSupervisor(project, loadRun(project, runId));
  });
  await waitForLead(project, runId, { limitMs: CANCEL_MS.forced });
}

/** The user's tree as it is approved, for work that was done in it, and where it is no longer what was verified. */
async function lookAtUsersTree(run: Run): Promise<{ tree?: string; warnings: string[] } | undefined> {
  const task = run.tasks.get(MAIN_TASK);
  if (run.spec.isolated || run.closed || !task?.span) return undefined;
  try {
    const { git, snapshot } = await usersWorkspace(run.spec.cwd);
    const { tree } = await snapshot();
    const drift = await pathsChangedIn(git, { before: task.round.verifiedTree ?? task.span.after, after: tree });
    return { tree, warnings: drift.length > 0 ? [driftWarning(drift)] : [] };
  } catch (error) {
    return { warnings: [`Drift cannot be ruled out. ${toMeasuringFault(error).message}`] };
  }
}

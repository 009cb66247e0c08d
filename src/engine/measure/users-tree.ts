// Measuring a turn in the user's own tree, where others write too.

import { join } from 'node:path';
import type { AgentEvent } from '../../agents/events';
import { type Failure, isFailure } from '../../base/failure';
import type { BoardEvent } from '../../board/events';
import type { Edit, Span } from '../../board/evidence';
import type { Run, Task } from '../../board/run';
import { projectDir } from '../../config/project';
import { withLock } from '../../process/lock';
import { lastPulseMs, pulse } from '../../store/pulse';
import { garbledWarnings } from '../../workspace/encoding';
import { GitError, showPaths } from '../../workspace/git';
import { describeGitMoves, readGitState } from '../../workspace/git-state';
import {
  changedAtMs,
  emptySpan,
  extendSpan,
  pathsChangedIn,
  rebaseSpan,
  spanChanges,
  spanSince,
} from '../../workspace/meter';
import { announce } from '../../workspace/overlap';
import { pin, type Repo, requireRepo } from '../../workspace/repo';
import { openWorkspace, type Workspace } from '../../workspace/snapshot';
import { pathsOf } from '../../workspace/trees';
import { type StepContext, type StepTurn, warningEvents } from '../steps/context';
import { ToolTimes } from './tool-times';
import { weakenedChecksOf } from './weakened';

const PULSE_MS = 100;

const snapshotDir = (root: string): string => join(projectDir(root), 'snapshots');

/** Throws a `GitError` where there is no repository. */
export async function usersWorkspace(cwd: string): Promise<Workspace> {
  const repo = await requireRepo(cwd);
  return openWorkspace(repo, snapshotDir(repo.root));
}

/** Lets one landing or undo at a time write in a project. */
export const withTreeLock = <T>({ root }: Repo, work: () => Promise<T>): Promise<T> =>
  withLock(join(projectDir(root), 'locks', 'tree'), work);

export type TakeTurn = (context: StepContext) => Promise<StepTurn>;

/** Takes a turn between two snapshots. Where the first cannot be taken, as outside git, it goes unmeasured. */
export async function measureInUsersTree(context: StepContext, task: Task, takeTurn: TakeTurn): Promise<StepTurn> {
  const { run } = context;
  const begun = await begin(run, task).catch(toMeasuringFault);
  if (isFailure(begun)) return unmeasured(context, task, await takeTurn(context), begun);

  const { workspace, start, span, gitState } = begun;
  context.commit({ type: 'measured', actor: 'system', task: task.spec.id, span });
  const toolTimes = new ToolTimes();
  const pulsing = setInterval(() => pulse(run.id), PULSE_MS);
  function onEvent(event: AgentEvent): void {
    context.onEvent?.(event);
    toolTimes.add(event, Date.now());
    if (event.type === 'tool_end') pulse(run.id);
  }
  let wasOverlapped = false;
  const step = await takeTurn({ ...context, onEvent }).finally(() => {
    clearInterval(pulsing);
    pulse(run.id);
    wasOverlapped = begun.withdraw();
  });

  try {
    const [own, stateNow] = await Promise.all([spanSince(workspace, start), readGitState(workspace.repo)]);
    const toMs = Date.now();
    const edit = { span: own, fromMs: start.takenAtMs, toMs, busy: toolTimes.until(toMs), doubtful: [] };
    const warnings = describeGitMoves(gitState, stateNow);
    if (wasOverlapped) warnings.push('Another writer worked in this tree meanwhile, so attribution is uncertain.');
    step.facts.push(...warningEvents(warnings, task.spec.id), ...(await editEvents(workspace, run, task, edit)));
    return step;
  } catch (error) {
    return unmeasured(context, task, step, toMeasuringFault(error));
  }
}

async function begin(run: Run, task: Task) {
  const workspace = await usersWorkspace(run.spec.cwd);
  const withdraw = announce(join(snapshotDir(workspace.repo.root), 'writers'));
  try {
    const [start, gitState] = await Promise.all([workspace.snapshot(), readGitState(workspace.repo)]);
    const span = task.span ? await rebaseSpan(workspace.git, task.span, start.tree) : emptySpan(start.tree);
    await pin(workspace.repo, run.id, {
      before: span.before,
      after: span.after,
      [`turn-${task.round.number}-before`]: start.tree,
    });
    return { workspace, start, span, gitState, withdraw };
  } catch (error) {
    withdraw();
    throw error;
  }
}

/** Measures a turn whose owner died. What changed after its last pulse may be the user's. */
export async function measureInterrupted(
  run: Run,
  task: Task,
  { after }: Span,
  isTimely: boolean,
): Promise<BoardEvent[]> {
  const workspace = await usersWorkspace(run.spec.cwd);
  const own = await spanSince(workspace, after);
  const changed = await pathsChangedIn(workspace.git, own);
  const toMs = isTimely ? Date.now() : lastPulseMs(run.id);
  const doubtful = isTimely ? [] : changed.filter((path) => changedAtMs(workspace.repo.root, path) > toMs);
  const fromMs = task.step?.startedAtMs ?? 0;
  const warning = `Changed around or after the interruption, perhaps by the user, so undo leaves: ${showPaths(doubtful)}.`;
  return [
    ...(await editEvents(workspace, run, task, { span: own, fromMs, toMs, busy: [[fromMs, toMs]], doubtful })),
    ...warningEvents(doubtful.length > 0 ? [warning] : [], task.spec.id),
  ];
}

async function editEvents({ repo, git }: Workspace, run: Run, task: Task, edit: Edit): Promise<BoardEvent[]> {
  const own = edit.span;
  const span = extendSpan(task.span ?? own, own);
  const pins = { after: own.after, [`turn-${task.round.number}-after`]: own.after };
  const [changedFiles, weakenedChecks, warnings] = await Promise.all([
    spanChanges({ root: repo.root, git }, span, run.spec.cwd),
    weakenedChecksOf(git, run, task, span),
    garbledWarnings(git, own),
    own.after !== own.before && pin(repo, run.id, pins),
  ]);
  if (own.uncopied.length > 0)
    warnings.push(`Over 100 MiB or unreadable, so not kept for undo: ${showPaths(pathsOf(own.uncopied), 3)}`);
  return [
    { type: 'measured', actor: 'system', task: task.spec.id, span, changedFiles, weakenedChecks, edit },
    ...warningEvents(warnings, task.spec.id),
  ];
}

/** A team must not judge new work by an old diff, so there a turn fails where an earlier snapshot worked. */
function unmeasured({ call }: StepContext, task: Task, step: StepTurn, fault: Failure): StepTurn {
  const { id, scope } = task.spec;
  const warnings = [fault.message, ...(scope ? ['write_scope was not checked.'] : [])];
  step.facts.push({ type: 'measured', actor: 'system', task: id, isLost: true }, ...warningEvents(warnings, id));
  return call || !task.span ? step : { ...step, failure: step.failure ?? fault };
}

/** Throws what is neither git's fault nor the file system's. */
export function toMeasuringFault(error: unknown): Failure {
  if (!(error instanceof GitError) && !(error as NodeJS.ErrnoException).code) throw error;
  return { kind: 'subprocess_error', message: `Changes were not measured: ${(error as Error).message}.` };
}

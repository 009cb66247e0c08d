// Measuring in a task's own folder. All that changes there is work, whoever does it, but for what our commands write.

import { isDeepStrictEqual } from 'node:util';
import type { BoardEvent, EventOf } from '../../board/events';
import type { Span } from '../../board/evidence';
import type { Folder, Run, Task } from '../../board/run';
import { writes } from '../../board/spec';
import { garbledWarnings } from '../../workspace/encoding';
import type { Git } from '../../workspace/git';
import type { FolderState, TaskFolder } from '../../workspace/isolated/folder';
import { describeLeftovers, type Leftover } from '../../workspace/isolated/leftovers';
import { pathsChangedIn, spanChanges } from '../../workspace/meter';
import { replayChanges } from '../../workspace/replay';
import { pin } from '../../workspace/repo';
import { diffTrees, setInTree } from '../../workspace/trees';
import { refPrefixOf, shownPath, spanOf } from '../places';
import { type StepContext, type StepTurn, warningEvents } from '../steps/context';
import { emptyWorkWarnings } from './checkout';
import { type TakeTurn, toMeasuringFault } from './users-tree';
import { weakenedChecksOf } from './weakened';

const MAX_NOT_LANDED = 100;

/** Takes a turn, and then a snapshot. If that fails so does the turn, and the folder stays as it is. */
export async function measureInFolder(
  context: StepContext,
  task: Task,
  folder: TaskFolder,
  takeTurn: TakeTurn,
): Promise<StepTurn> {
  const step = await takeTurn(context);
  try {
    const before = spanOf(task).after;
    const state = await folder.look();
    const garbled = await garbledWarnings(folder.repo.git, { before, after: state.tree });
    const isEmpty = state.tree === spanOf(task).before && writes(task.spec);
    const warnings = [...garbled, ...(isEmpty ? emptyWorkWarnings(task, folder) : [])];
    step.facts.push(await asWork(context.run, task, folder, state), ...warningEvents(warnings, task.spec.id));
    return step;
  } catch (error) {
    step.facts.push({ type: 'measured', actor: 'system', task: task.spec.id, isLost: true });
    return { ...step, failure: step.failure ?? toMeasuringFault(error) };
  }
}

/** Takes in what has been edited since the last step, such as the user's own fix. Returns whether there was any. */
export async function absorbEdits(
  context: StepContext,
  task: Task,
  folder: TaskFolder,
): Promise<{ state: FolderState; hasChanged: boolean }> {
  const state = await folder.look();
  const hasChanged =
    state.tree !== spanOf(task).after || !isDeepStrictEqual(notLandedIn(context.run, state), task.folder.notLanded);
  if (hasChanged) context.commit({ ...(await asWork(context.run, task, folder, state)), byOthers: true });
  return { state, hasChanged };
}

/** The measurement that counts all changes since the last one as work. */
export async function asWork(
  run: Run,
  task: Task,
  folder: TaskFolder,
  state: FolderState,
): Promise<EventOf<'measured'>> {
  const { git } = folder.repo;
  const span = spanOf(task);
  const revealed = folder.findRevealed(await diffTrees(git, span.after, state.tree));
  const before = await setInTree(git, span.before, revealed);
  return measurementOf(run, task, folder, { ...span, before, after: state.tree }, state);
}

/** The measurement that counts none of them: `verify` wrote them. What the worker names as its own stays its own. */
export async function asOurs(run: Run, task: Task, folder: TaskFolder, earlier: Leftover[]): Promise<BoardEvent> {
  const state = await folder.look();
  const signatures = new Map(earlier.map(({ path, signature }) => [path, signature]));
  const claimed = new Set([...task.pastRounds, task.round].flatMap(({ handoff }) => handoff?.files ?? []));
  const isWork = ({ path, signature, under }: Leftover): boolean =>
    signatures.has(path) &&
    (signatures.get(path) === signature || under.kind !== 'ignored' || claimed.has(shownPath(run, path)));
  folder.disown(state.leftovers.filter((leftover) => !isWork(leftover)));
  const span = await withoutOutput(folder.repo.git, spanOf(task), state.tree);
  return measurementOf(run, task, folder, span, { ...state, leftovers: state.leftovers.filter(isWork) });
}

/** A change to a file that the task has changed stays with it: a formatter's, or the user's, made while `verify` ran. */
async function withoutOutput(git: Git, span: Span, now: string): Promise<Span> {
  const changes = await diffTrees(git, span.after, now);
  const own = new Set(changes.length > 0 ? await pathsChangedIn(git, span) : []);
  const { tree: before } = await replayChanges(
    git,
    span.before,
    changes.filter(({ path }) => !own.has(path)),
  );
  return { ...span, before, after: now };
}

export async function measurementOf(
  run: Run,
  task: Task,
  { repo }: TaskFolder,
  span: Span,
  state: FolderState,
): Promise<EventOf<'measured'>> {
  const measured = {
    type: 'measured',
    actor: 'system',
    task: task.spec.id,
    span,
    notLanded: notLandedIn(run, state),
  } as const;
  if (!writes(task.spec) && span.before === span.after) return measured;
  const [changedFiles, weakenedChecks] = await Promise.all([
    spanChanges(repo, span, run.spec.cwd),
    weakenedChecksOf(repo.git, run, task, span),
    isDeepStrictEqual(span, task.span) ||
      pin(repo, refPrefixOf(run, task), {
        before: span.before,
        after: span.after,
        [`round-${task.round.number}`]: span.after,
      }),
  ]);
  return { ...measured, changedFiles, weakenedChecks };
}

export function notLandedIn(run: Run, { leftovers }: FolderState): Folder['notLanded'] {
  const described = describeLeftovers(leftovers).sort((a, b) => Number(b.blocks) - Number(a.blocks));
  return described
    .slice(0, MAX_NOT_LANDED)
    .map(({ path, why, blocks }) => ({ path: shownPath(run, path), why, blocks }));
}

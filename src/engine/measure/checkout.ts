// An isolated worker's edits belong in its folder. These tell when they went, or were aimed, at the user's checkout.
import type { AgentEvent } from '../../agents/events';
import type { Task } from '../../board/run';
import { showPaths } from '../../workspace/git';
import type { TaskFolder } from '../../workspace/isolated/folder';
import { changedAtMs, pathsChangedIn } from '../../workspace/meter';
import type { StepContext, StepTurn } from '../steps/context';
import { ToolTimes } from './tool-times';
import { type TakeTurn, toMeasuringFault, usersWorkspace } from './users-tree';

/** We hear that a tool has started a moment after it has. */
const LAG_MS = 1000;
const MAX_NAMED = 5;

/** For a worker whose shell is unconfined: names what changed in the user's tree while its commands ran. */
export async function watchCheckout(context: StepContext, task: Task, takeTurn: TakeTurn): Promise<StepTurn> {
  const { repo, git, snapshot } = await usersWorkspace(context.run.spec.cwd);
  const before = (await snapshot()).tree;
  const toolTimes = new ToolTimes();
  function onEvent(event: AgentEvent): void {
    context.onEvent?.(event);
    toolTimes.add(event, Date.now());
  }
  const step = await takeTurn({ ...context, onEvent });
  const busy = toolTimes.until(Date.now());
  if (busy.length === 0) return step;
  try {
    const changed = await pathsChangedIn(git, { before, after: (await snapshot()).tree });
    const suspect = changed.filter((path) => {
      const atMs = changedAtMs(repo.root, path);
      return busy.some(([fromMs, toMs]) => fromMs - LAG_MS <= atMs && atMs <= toMs);
    });
    const text = `Changed in the user's own checkout while task ${task.spec.id}'s unconfined commands ran, and not part of its work: ${showPaths(suspect)}. Unless the user did that, see: git diff ${before.slice(0, 12)}`;
    context.warn(suspect.length > 0 ? [text] : []);
  } catch (error) {
    context.warn([`The user's own checkout could not be watched. ${toMeasuringFault(error).message}`]);
  }
  return step;
}

/** A sandbox refuses a write to the checkout, and the task would then pass with nothing done. */
export function emptyWorkWarnings({ spec }: Task, folder: TaskFolder): string[] {
  const named = folder.relocation().namedIn(spec.goal).slice(0, MAX_NAMED);
  const text = `Task ${spec.id} changed nothing. Its goal names ${named.join(', ')} in the user's checkout, where its worker cannot write. Use relative paths.`;
  return named.length > 0 ? [text] : [];
}

import { removeLeftoversSince } from '../agents/one-shot/leftovers';
import type { BoardEvent } from '../board/events';
import type { Run, Task } from '../board/run';
import { bootId } from '../process/identity';
import { findProcess } from '../process/table';
import { stopTree } from '../process/tree';
import type { Owners, RecordedProcess } from '../store/owners';
import { refName } from '../workspace/repo';
import { worktreeWorkspace } from '../workspace/worktree';
import type { Journal } from './journal';
import { finishMeasuring, type MeasureRequest, measurementEvents, usersWorkspace } from './measure';
import { folderIn, refPrefixOf } from './places';
import { interrupted } from './steps';
import { warningEvents } from './steps/context';
import { landingPlace } from './steps/land';

/** Ends what a dead process had started. Returns whether any of it was still running. */
export async function stopOrphans(recorded: RecordedProcess[]): Promise<boolean> {
  // On Windows they ended with their parent, and a pid alone is not safe to signal.
  const orphans = process.platform === 'win32' ? [] : recorded.filter(({ boot }) => boot === bootId());
  const wasRunning = orphans.some(({ pid, started }) => findProcess(pid)?.started === started);
  await Promise.all(orphans.map((root) => stopTree(root, root.stopSignal)));
  return wasRunning;
}

/**
 * Ends the steps that a dead process left in flight: their processes first, and then what they wrote is measured.
 * `hasJustDied` says that nobody can have edited the tree since.
 */
export async function recover(journal: Journal, owners: Owners, hasJustDied = false): Promise<void> {
  const run = journal.update((current) => current);
  const wasRunning = await stopOrphans(owners.live(run.id).flatMap((live) => live.process ?? []));

  for (const task of [...run.tasks.values(), undefined]) {
    const { step } = task ?? run;
    if (!step) continue;
    const ending = interrupted(step.kind, task);
    const mayHaveWritten = ending.failure !== undefined || step.kind === 'land';
    const facts = mayHaveWritten ? await measureAftermath(run, task, hasJustDied || wasRunning) : [];
    journal.update((current) => {
      // Another process may be recovering it too.
      if (!(current.tasks.get(task?.spec.id ?? '') ?? current).step) return;
      journal.append([{ type: 'step_finished', actor: 'system', task: task?.spec.id, ...ending }, ...facts]);
      owners.clearLive(run.id, task?.spec.id ?? '');
    });
  }
}

async function measureAftermath(run: Run, task: Task | undefined, isTimely: boolean): Promise<BoardEvent[]> {
  const { span, step } = task ?? run;
  // Nobody waited on a direct call, so the user may have worked for days since. That must not become ours to undo.
  if (run.spec.mode === 'direct' && !(isTimely && span)) {
    return warningEvents([
      `The call was interrupted, so it was not measured. See: git diff ${refName(run.id, 'before')}`,
    ]);
  }
  if (!span || (task && run.spec.isolated && !task.folder.path)) return [];
  try {
    const place: MeasureRequest = task
      ? { cwd: task.folder.path ? folderIn(task.folder.path, run) : run.spec.cwd, refPrefix: refPrefixOf(run, task) }
      : landingPlace(run);
    removeLeftoversSince(place.cwd, step?.startedAtMs ?? 0);
    const workspace = await (task?.folder.path ? worktreeWorkspace(task.folder.path) : usersWorkspace(place.cwd));
    const measurement = await finishMeasuring({ ...place, workspace, span });
    const isUncertain = !isTimely && !task?.folder.path && measurement.span?.after !== span.after;
    if (isUncertain)
      measurement.warnings.push("After an interruption, changed_files also holds the user's own edits since then.");
    return measurementEvents(measurement, task?.spec.id);
  } catch (error) {
    return warningEvents([`The interrupted step's changes were not measured: ${(error as Error).message}`]);
  }
}

import { existsSync, readdirSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { removeLeftoversSince } from '../agents/one-shot/leftovers';
import type { BoardEvent } from '../board/events';
import type { Run, Task } from '../board/run';
import { finishMeasuring, type MeasureRequest, usersWorkspace } from '../delegate/measure';
import { bootId } from '../process/identity';
import { stopTree } from '../process/tree';
import { refName } from '../workspace/repo';
import { removeWorktree, worktreeWorkspace } from '../workspace/worktree';
import type { Project } from './project';
import { interrupted } from './steps';
import { warningEvents } from './steps/context';
import { landingPlace } from './steps/integrate';
import { folderIn, refPrefixOf, releaseWorktree, usersRepo, worktreesDir } from './steps/place';
import { measurementEvents } from './steps/work';

type Commit = (...events: BoardEvent[]) => void;

/** Ends the steps that a dead process left in flight: their processes first, and then what they wrote is measured. */
export async function recover({ owners }: Project, run: Run, commit: Commit): Promise<void> {
  const live = owners.live(run.id);
  // On Windows they ended with their parent, and a pid alone is not safe to signal.
  const orphans = live.flatMap(({ process: root }) =>
    root?.boot === bootId() && process.platform !== 'win32' ? root : [],
  );
  await Promise.all(orphans.map((root) => stopTree(root, root.stopSignal)));

  for (const task of [...run.tasks.values(), undefined]) {
    const { step } = task ?? run;
    if (!step) continue;
    const ending = interrupted(step.kind, task);
    const facts = ending.failure || step.kind === 'land' ? await measureAftermath(run, task) : [];
    commit({ type: 'step_finished', actor: 'system', task: task?.spec.id, ...ending }, ...facts);
  }
  for (const { task } of live) owners.clearLive(run.id, task);
}

async function measureAftermath(run: Run, task: Task | undefined): Promise<BoardEvent[]> {
  const { span, step } = task ?? run;
  // Nobody waited on a direct call, so the user may have worked for days since. That must not become ours to undo.
  if (run.spec.mode === 'direct') {
    return warningEvents([
      `The call was interrupted, so it was not measured. See: git diff ${refName(run.id, 'before')}`,
    ]);
  }
  if (!span || (task && run.spec.isolated && !task.worktree)) return [];
  try {
    const place: MeasureRequest = task
      ? { cwd: task.worktree ? folderIn(task.worktree, run) : run.spec.cwd, refPrefix: refPrefixOf(run, task) }
      : landingPlace(run);
    removeLeftoversSince(place.cwd, step?.startedAtMs ?? 0);
    const workspace = await (task?.worktree ? worktreeWorkspace(task.worktree) : usersWorkspace(place.cwd));
    const measurement = await finishMeasuring({ ...place, workspace, span });
    const isUncertain = !task?.worktree && measurement.span?.after !== span.after;
    if (isUncertain)
      measurement.warnings.push("After an interruption, changed_files also holds the user's own edits since then.");
    return measurementEvents(measurement, task?.spec.id);
  } catch (error) {
    return warningEvents([`The interrupted step's changes were not measured: ${(error as Error).message}`]);
  }
}

/** Puts a closed run's worktrees away. */
export async function tidy(run: Run, commit: Commit): Promise<void> {
  for (const task of run.tasks.values()) if (task.worktree) commit(await releaseWorktree(run, task, false));
  const folder = worktreesDir(run.id);
  if (!existsSync(folder)) return;
  // A crash can leave one that no agent has worked in: half made, or for the combined check.
  const kept = new Set([...run.tasks.values()].map(({ keptAt }) => keptAt));
  const strays = readdirSync(folder)
    .map((name) => join(folder, name))
    .filter((path) => !kept.has(path));
  const repo = await usersRepo(run).catch(() => undefined);
  if (repo) for (const path of strays) await removeWorktree(repo, path);
  if (readdirSync(folder).length === 0) rmdirSync(folder);
}

import { removeLeftoversSince } from '../agents/one-shot/leftovers';
import type { BoardEvent } from '../board/events';
import type { Run, Task } from '../board/run';
import { writes } from '../board/spec';
import { bootId } from '../process/identity';
import { stopTree } from '../process/tree';
import type { Owners, RecordedProcess } from '../store/owners';
import { lastPulseMs } from '../store/pulse';
import { TaskFolder } from '../workspace/isolated/folder';
import { refName, requireRepo } from '../workspace/repo';
import type { Journal } from './journal';
import { asOurs, asWork } from './measure/folder';
import { measureInterrupted } from './measure/users-tree';
import { cwdIn, spanOf } from './places';
import { interrupted } from './steps';
import { warningEvents } from './steps/context';
import { removeTrialFolders } from './trial-folder';

/** Within this time of its owner's death, nobody is taken to have edited a task's folder. */
const JUST_DIED_MS = 3000;

/** Ends what a dead process had started. */
export async function stopOrphans(recorded: RecordedProcess[]): Promise<void> {
  // On Windows they ended with their parent, and a pid alone is not safe to signal.
  const orphans = process.platform === 'win32' ? [] : recorded.filter(({ boot }) => boot === bootId());
  await Promise.all(orphans.map((root) => stopTree(root, root.stopSignal)));
}

/**
 * Ends the steps that a dead process left in flight: their processes first, and then what they wrote is measured.
 * `isTimely` says that they were running until this moment.
 */
export async function recover(journal: Journal, owners: Owners, isTimely = false): Promise<void> {
  const run = journal.update((current) => current);
  await stopOrphans(owners.live(run.id).flatMap((live) => live.process ?? []));
  await removeTrialFolders(run);

  for (const task of [...run.tasks.values(), undefined]) {
    const { step } = task ?? run;
    if (!step) continue;
    const facts = task ? await measureAftermath(run, task, isTimely) : [];
    journal.update((current) => {
      // Another process may be recovering it too.
      if (!(current.tasks.get(task?.spec.id ?? '') ?? current).step) return;
      journal.append([
        { type: 'step_finished', actor: 'system', task: task?.spec.id, ...interrupted(step.kind, task) },
        ...facts,
      ]);
      owners.clearLive(run.id, task?.spec.id ?? '');
    });
  }
}

async function measureAftermath(run: Run, task: Task, isTimely: boolean): Promise<BoardEvent[]> {
  const { step, span, spec, folder } = task;
  const wasWriting = step?.kind === 'work' && writes(spec);
  try {
    if (run.spec.isolated) return span && folder.path ? await measureFolder(run, task, folder.path, wasWriting) : [];
    if (!wasWriting) return [];
    removeLeftoversSince(run.spec.cwd, step.startedAtMs);
    if (span) return task.round.hasBegun ? await measureInterrupted(run, task, span, isTimely) : [];
    return warningEvents([
      `The interrupted turn was not measured. If it had begun, see: git diff ${refName(run.id, 'before')}`,
    ]);
  } catch (error) {
    const lost: BoardEvent = { type: 'measured', actor: 'system', task: spec.id, isLost: true };
    return [lost, ...warningEvents([`The interrupted step's changes were not measured: ${(error as Error).message}`])];
  }
}

async function measureFolder(run: Run, task: Task, path: string, wasWriting: boolean): Promise<BoardEvent[]> {
  const wasVerifying = task.step?.kind === 'verify' && Date.now() - lastPulseMs(run.id) < JUST_DIED_MS;
  if (!wasWriting && !wasVerifying) return [];
  const folder = new TaskFolder(await requireRepo(run.spec.cwd), path);
  if (!folder.exists()) return [];
  await folder.open(spanOf(task).after);
  removeLeftoversSince(cwdIn(path, run), task.step?.startedAtMs ?? 0);
  const state = await folder.look();
  return [await (wasWriting ? asWork(run, task, folder, state) : asOurs(run, task, folder, state.leftovers))];
}

import type { Edit } from '../board/evidence';
import { editsOf, type Run } from '../board/run';
import { MAIN_TASK } from '../board/spec';
import { lastPulseMs } from '../store/pulse';
import { selectRunsAround } from '../store/queries';
import type { BytePath } from '../workspace/git';
import { emptySpan, pathsChangedIn } from '../workspace/meter';
import type { Workspace } from '../workspace/snapshot';
import { liveOwner } from './ownership';
import { loadRun, type Project, unlessNewer } from './project';

/** The paths that undo must leave, each with the reason: what is not known to be this run's own, or has no copy. */
export async function findSpared(project: Project, run: Run, workspace: Workspace): Promise<Map<BytePath, string>> {
  const spared = new Map<BytePath, string>();
  for (const edit of editsOf(run)) {
    for (const path of await findContested(project, run, edit, workspace))
      spared.set(path, 'another run was writing at the same time, and may have made this change');
    for (const path of edit.doubtful)
      spared.set(path, 'it changed around or after an interruption, so it may be your own edit');
    for (const { path } of edit.span.uncopied)
      spared.set(path, 'it was over 100 MiB or unreadable, so there is no copy');
  }
  return spared;
}

/** The paths of an edit that another run also changed, having had a tool running while the edit was measured. */
async function findContested(project: Project, run: Run, edit: Edit, workspace: Workspace): Promise<BytePath[]> {
  // A landing knows its own files.
  if (run.spec.isolated) return [];
  const rows = selectRunsAround(project.db, edit.fromMs, edit.toMs).filter(({ id }) => id !== run.id);
  const others = rows.flatMap(({ id }) => unlessNewer(() => loadRun(project, id)) ?? []);
  const theirs = (await Promise.all(others.map((other) => writesOf(project, other, workspace)))).flat();
  const rivals = theirs.filter(({ busy }) => busy.some(([fromMs, toMs]) => fromMs <= edit.toMs && toMs >= edit.fromMs));
  if (rivals.length === 0) return [];
  const changedByRivals = new Set(
    (await Promise.all(rivals.map(({ span }) => pathsChangedIn(workspace.git, span)))).flat(),
  );
  return (await pathsChangedIn(workspace.git, edit.span)).filter((path) => changedByRivals.has(path));
}

/** Of a turn that has not been measured yet, anything since its start may be the doing. */
async function writesOf(project: Project, run: Run, { snapshot }: Workspace): Promise<Pick<Edit, 'span' | 'busy'>[]> {
  const finished = [...editsOf(run), ...run.undos.flatMap(({ edit }) => edit ?? [])];
  const task = run.spec.isolated ? undefined : run.tasks.get(MAIN_TASK);
  if (task?.step?.kind !== 'work' || !task.span) return finished;
  const span = { ...emptySpan(task.span.after), after: (await snapshot()).tree };
  const toMs = liveOwner(project, run.id) ? Date.now() : lastPulseMs(run.id);
  return [...finished, { span, busy: [[task.step.startedAtMs, toMs]] }];
}

// Where a task works: in the user's own tree, or in a folder of its own.
import { join } from 'node:path';
import { resolveFolder } from '../agents/paths';
import { FailureError } from '../base/failure';
import type { Span } from '../board/evidence';
import { fixRoundsOf, type Task } from '../board/run';
import { TaskFolder } from '../workspace/isolated/folder';
import { nestedPath } from '../workspace/isolated/neighbours';
import { emptySpan, rebaseSpan } from '../workspace/meter';
import { pin, requireRepo } from '../workspace/repo';
import { mergeTrees } from '../workspace/trees';
import { absorbEdits, asOurs } from './measure/folder';
import { conflictFailure, cwdIn, pinnedStart, refPrefixOf, slugOf, worktreesDir } from './places';
import { bringDependencies, prepareFolder, runSetup, setupOf } from './prepare';
import type { StepContext } from './steps/context';
import type { Place } from './surroundings';

export async function placeOf(context: StepContext, task: Task): Promise<Place> {
  const { run } = context;
  const found = resolveFolder(run.spec.cwd);
  if (typeof found !== 'string') {
    throw new FailureError(
      context.call ? found : `${run.spec.cwd} no longer exists. If it has moved, resume from there.`,
    );
  }
  if (!run.spec.isolated || task.spec.kind !== 'work') return { cwd: run.spec.cwd };
  const folder = await folderOfTask(context, task);
  await refresh(context, task, folder);
  return { cwd: cwdIn(folder.path, run), folder };
}

/** The task's folder, which is made if it has none, or has lost it. */
export async function folderOfTask(context: StepContext, task: Task): Promise<TaskFolder> {
  const { run } = context;
  const { id } = task.spec;
  const { neighbours = [] } = run;
  const repo = await requireRepo(run.spec.cwd);
  // Always the same path, since Gemini's sessions are tied to it.
  const path = task.folder.path ?? nestedPath(join(worktreesDir(run.id), slugOf(id)), repo.root, neighbours);
  const folder = new TaskFolder(repo, path);
  const head = run.integration?.head ?? '';
  const isThere = folder.exists();
  let span = task.span ?? emptySpan(head);
  if (task.folder.path && isThere) {
    await folder.open(span.after);
    if (task.span) return folder;
  } else if (task.folder.keptAt === path && isThere) span = await bringUpToDate(folder, span.after, head);
  else {
    if (!task.folder.path) span = emptySpan(head);
    const commit = await pinnedStart(repo, run, span.after);
    const state = await prepareFolder(context, folder, { commit, neighbours }, task.leadMoves);
    span = await rebaseSpan(repo.git, span, state.tree);
  }
  await pin(repo, refPrefixOf(run, task), { before: span.before, after: span.after });
  context.commit(
    { type: 'worktree', actor: 'system', task: id, path },
    { type: 'measured', actor: 'system', task: id, span },
  );
  return folder;
}

/** A folder that was kept serves again, with all that has passed since. What has been edited in it counts as work. */
async function bringUpToDate(folder: TaskFolder, lastSeen: string, head: string): Promise<Span> {
  await folder.open(lastSeen);
  const state = await folder.look();
  const merged = await mergeTrees(folder.repo.git, lastSeen, state.tree, head);
  const conflicts = merged.conflicts.length > 0 ? merged.conflicts : await folder.write(state, merged.tree);
  if (conflicts.length > 0) throw new FailureError(conflictFailure(conflicts, `files in ${folder.path}`));
  return emptySpan(head);
}

/** While a task waited for the lead, the user may have installed what it lacked, or changed the setup. */
async function refresh(context: StepContext, task: Task, folder: TaskFolder): Promise<void> {
  const { run } = context;
  const wanted = { setup: setupOf(context), leadMoves: task.leadMoves };
  // A folder from the first release has no record, so its setup is taken to have run, unless its check has failed.
  const { prepared = { setup: fixRoundsOf(task) > 0 ? '' : wanted.setup, leadMoves: -1 } } = folder.notes;
  if (prepared.setup === wanted.setup && prepared.leadMoves === wanted.leadMoves) return;

  const { state } = await absorbEdits(context, task, folder);
  try {
    const hasNewDependencies = await bringDependencies(context, folder, run.neighbours ?? []);
    if (hasNewDependencies || prepared.setup !== wanted.setup) {
      folder.note({ prepared: { ...prepared, setup: '' } });
      await runSetup(context, folder);
    }
    folder.note({ prepared: wanted });
  } finally {
    context.commit(await asOurs(run, task, folder, state.leftovers));
  }
}

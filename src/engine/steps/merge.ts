import type { BoardEvent } from '../../board/events';
import type { Span } from '../../board/evidence';
import type { Run, Task } from '../../board/run';
import { isUnder } from '../../workspace/bounds';
import { type Git, runGit, showPath, showPaths, splitNul } from '../../workspace/git';
import type { FolderState, TaskFolder } from '../../workspace/isolated/folder';
import { pathsChangedIn } from '../../workspace/meter';
import { diffTrees, listTree, type Merge, mergeTrees, setInTree } from '../../workspace/trees';
import { integrate } from '../integration';
import { absorbEdits, measurementOf } from '../measure/folder';
import { conflictFailure, spanOf } from '../places';
import { folderOfTask } from '../task-place';
import { keepTree, releaseMerged } from '../tidy';
import { type StepResult, type TaskStep, warningEvents } from './context';

/** Adds a task's work to the run's merged tree. */
export const merge: TaskStep = async (context, task) => {
  const { run } = context;
  const folder = await folderOfTask(context, task);
  const { repo } = folder;
  const { state, hasChanged } = await absorbEdits(context, task, folder);
  // The evidence is about another tree now, and the workflow will ask for it anew.
  if (hasChanged) return {};
  const unresolved = await findUnresolved(repo.git, task);
  if (unresolved.length > 0) return { facts: [conflicted(task, unresolved)] };

  const { base = '', head = '' } = run.integration ?? {};
  const span = spanOf(task);
  const merged = await mergeWork(repo.git, span, { base, head });
  if (merged.conflicts.length > 0) return handBack(run, task, folder, state, merged);
  const integrated = await integrate(repo, run, { base, head: merged.tree }, task);
  return { facts: [integrated, await releaseMerged(task, folder, state)] };
};

/** A file that `worktree_setup` or `verify` made, and the worker then edited, is new to the project, and no conflict. */
async function mergeWork(git: Git, span: Span, { base, head }: { base: string; head: string }): Promise<Merge> {
  const merged = await mergeTrees(git, span.before, head, span.after);
  if (merged.conflicts.length === 0) return merged;
  const [inBase, conflicts] = [await listTree(git, base), new Set(merged.conflicts)];
  const generated = (await diffTrees(git, span.before, head)).filter(
    ({ path, status }) => status === 'deleted' && conflicts.has(path) && !inBase.has(path),
  );
  return generated.length === 0
    ? merged
    : mergeTrees(git, await setInTree(git, span.before, generated), head, span.after);
}

const conflicted = ({ spec }: Task, paths: string[]): BoardEvent => ({
  type: 'conflicted',
  actor: 'system',
  task: spec.id,
  paths,
});

/** A conflict that markers cannot show, as in a binary file, stands until the file changes or the lead approves it. */
async function findUnresolved(git: Git, task: Task): Promise<string[]> {
  const { paths = [], tree: handed } = task.folder.handedBack ?? {};
  if (paths.length === 0) return [];
  const { after } = spanOf(task);
  const marked = new Set(await findMarked(git, after, paths));
  if (task.round.isWaived || !handed) return [...marked];
  const touched = (await pathsChangedIn(git, { before: handed, after })).map(showPath);
  return paths.filter((path) => marked.has(path) || !touched.some((changed) => isUnder(changed, path)));
}

async function findMarked(git: Git, tree: string, paths: string[]): Promise<string[]> {
  const args = ['grep', '-lzE', '^(<{7}|>{7}) [0-9a-f]{40}', tree, '--', ...paths.map((path) => `:(literal)${path}`)];
  return splitNul(await runGit(git, args, { codes: [0, 1] })).map((found) => showPath(found.slice(tree.length + 1)));
}

/** Brings the others' work into the task's folder, with markers where it conflicts. Both sides are first kept at refs. */
async function handBack(
  run: Run,
  task: Task,
  folder: TaskFolder,
  state: FolderState,
  merged: Merge,
): Promise<StepResult> {
  const { repo } = folder;
  const head = run.integration?.head ?? '';
  const paths = merged.conflicts.map(showPath);
  const mine = await keepTree(repo, run, task, state.tree, `mine-${task.round.number}`);
  const theirs = await keepTree(repo, run, task, head, `theirs-${task.round.number}`);

  // Where git cannot mark a file it takes the others' version, and this worker's would be gone.
  const marked = new Set(await findMarked(repo.git, merged.tree, paths));
  const unmarked = new Set(merged.conflicts.filter((path) => !marked.has(showPath(path))));
  const own = (await diffTrees(repo.git, merged.tree, state.tree)).filter(({ path }) => unmarked.has(path));
  const tree = await setInTree(repo.git, merged.tree, own);
  const obstacles = await folder.write(state, tree);
  if (obstacles.length > 0) return { failure: conflictFailure(obstacles, 'ignored files in its worktree') };

  const warning = `Two tasks changed ${showPaths([...unmarked])}, which cannot be merged. The versions are at ${mine} and ${theirs}.`;
  return {
    facts: [
      await measurementOf(run, task, folder, { ...spanOf(task), before: head, after: tree }, state),
      conflicted(task, paths),
      ...warningEvents(unmarked.size > 0 ? [warning] : [], task.spec.id),
    ],
  };
}

import type { BoardEvent } from '../../board/events';
import type { Span } from '../../board/evidence';
import type { Task } from '../../board/run';
import { applyToWorkingTree } from '../../workspace/apply';
import { type BytePath, runGit, showPath, splitNul } from '../../workspace/git';
import { emptySpan, toChangedFiles } from '../../workspace/meter';
import { pin, type Repo, refName } from '../../workspace/repo';
import { commitTree, diffTrees, mergeTrees } from '../../workspace/trees';
import { finishMeasuring, type MeasureRequest, measurementEvents } from '../measure';
import { placeOf, releaseWorktree, usersRepo } from '../places';
import type { StepContext, StepResult, TaskStep } from './context';

const actor = 'system';

export const merge: TaskStep = async (context, task) => {
  const { run } = context;
  const { id } = task.spec;
  const repo = await usersRepo(run);
  const { base = '', head = '' } = run.integration ?? {};
  const span = (await remeasureMarked(context, task)) ?? emptySpan(head);
  const unresolved = await stillMarked(repo, span.after, task.folder.marked);
  if (unresolved.length > 0) return { facts: [{ type: 'conflicted', actor, task: id, paths: unresolved }] };

  const { tree, conflicts } = await mergeTrees(repo.git, span.before, head, span.after);
  if (conflicts.length > 0) return handBack(context, task, { ...span, before: head, after: tree }, conflicts);
  await pin(repo, run.id, {
    result: await commitTree(repo.git, tree, `The result of run ${run.id}`, refName(run.id, 'base')),
  });
  const changedFiles = toChangedFiles(await diffTrees(repo.git, base, tree), repo.root, run.spec.cwd);
  const released = await releaseWorktree(run, task, true);
  return { facts: [{ type: 'integrated', actor, task: id, base, head: tree, changedFiles }, released] };
};

/** The lead may have resolved the conflict by hand, in the worktree. */
async function remeasureMarked(context: StepContext, task: Task): Promise<Span | undefined> {
  if (!task.span || task.folder.marked.length === 0 || task.setbacks.conflicts > 0) return task.span;
  const place = await worktreePlace(context, task);
  context.commit(...measurementEvents(await finishMeasuring({ ...place, span: task.span }), task.spec.id));
  return task.span;
}

async function stillMarked({ git }: Repo, tree: string, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const args = ['grep', '-lzE', '^(<{7}|>{7}) [0-9a-f]{40}', tree, '--', ...paths.map((path) => `:(literal)${path}`)];
  return splitNul(await runGit(git, args, { codes: [0, 1] })).map((found) => showPath(found.slice(tree.length + 1)));
}

/** Brings the others' work into the task's worktree, with markers where it conflicts. */
async function handBack(context: StepContext, task: Task, span: Span, conflicts: BytePath[]): Promise<StepResult> {
  const place = await worktreePlace(context, task);
  const { tree: current } = await place.workspace.snapshot();
  const applied = await applyToWorkingTree(place.workspace.git, { current, from: current, to: span.after });
  if (applied.conflicts.length > 0)
    return { failure: conflictFailure(applied.conflicts, 'ignored files in its worktree') };
  await pin(place.workspace.repo, place.refPrefix, { before: span.before, after: span.after });
  const conflicted: BoardEvent = { type: 'conflicted', actor, task: task.spec.id, paths: conflicts.map(showPath) };
  return { facts: [...measurementEvents(await finishMeasuring({ ...place, span }), task.spec.id), conflicted] };
}

const worktreePlace = (context: StepContext, task: Task) => placeOf(context, task) as Promise<Required<MeasureRequest>>;

export const conflictFailure = (paths: BytePath[], against: string): StepResult['failure'] => ({
  kind: 'conflict',
  message: `The work conflicts with ${against}: ${paths.slice(0, 10).map(showPath).join(', ')}. Nothing was changed.`,
});

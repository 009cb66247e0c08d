// Where a task works: in the user's own tree, or in a worktree of its own.

import { createHash } from 'node:crypto';
import { mkdirSync, realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import { hostFreeEnvironment } from '../agents/environment';
import { resolveFolder } from '../agents/paths';
import { type Failure, FailureError } from '../base/failure';
import type { Span } from '../board/evidence';
import type { Run, Task } from '../board/run';
import { stateDir } from '../config/paths';
import { projectRoot } from '../config/project';
import { type BytePath, GitError, showPaths } from '../workspace/git';
import { type FolderState, TaskFolder } from '../workspace/isolated/folder';
import { emptySpan, rebaseSpan } from '../workspace/meter';
import { pin, refName, requireRepo } from '../workspace/repo';
import { runShellCommand } from '../workspace/shell';
import { commitTree, mergeTrees } from '../workspace/trees';
import type { StepContext } from './steps/context';

export const worktreesDir = (runId: string): string => join(stateDir(), 'worktrees', runId);

/** A task's id as a name that suits a folder and a ref on every system. */
export function slugOf(id: string): string {
  if (/^[a-z0-9_][a-z0-9_-]{0,30}$/.test(id)) return `task-${id}`;
  return `task.${createHash('sha256').update(id).digest('hex').slice(0, 10)}`;
}

export const refPrefixOf = (run: Run, { spec }: Task): string => `${run.id}/${slugOf(spec.id)}`;

/** A task has one from the moment that it has a folder. */
export function spanOf({ span, spec }: Task): Span {
  if (!span) throw new GitError(`task ${spec.id} has no snapshot`);
  return span;
}

/** The folder in a worktree that stands for `cd`. */
export function cwdIn(worktree: string, { spec: { cwd } }: Run): string {
  const folder = join(worktree, relative(projectRoot(cwd), cwd));
  mkdirSync(folder, { recursive: true });
  return realpathSync.native(folder);
}

/** Where a task's steps run. Without `folder`, that is the user's own tree. */
export async function placeOf(context: StepContext, task: Task): Promise<{ cwd: string; folder?: TaskFolder }> {
  const { run } = context;
  const found = resolveFolder(run.spec.cwd);
  if (typeof found !== 'string') {
    throw new FailureError(
      context.call ? found : `${run.spec.cwd} no longer exists. If it has moved, resume from there.`,
    );
  }
  if (!run.spec.isolated || task.spec.kind !== 'work') return { cwd: run.spec.cwd };
  const folder = await folderOfTask(context, task);
  return { cwd: cwdIn(folder.path, run), folder };
}

/** The task's folder, which is made if it has none, or has lost it. */
export async function folderOfTask(context: StepContext, task: Task): Promise<TaskFolder> {
  const { run } = context;
  const { id } = task.spec;
  // Always the same path, since Gemini's sessions are tied to it.
  const path = join(worktreesDir(run.id), slugOf(id));
  const folder = new TaskFolder(await requireRepo(run.spec.cwd), path);
  const head = run.integration?.head ?? '';
  const isThere = folder.exists();
  let span = task.span ?? emptySpan(head);
  if (task.folder.path && isThere) {
    await folder.open(span.after);
    if (task.span) return folder;
  } else if (task.folder.keptAt === path && isThere) span = await bringUpToDate(folder, span.after, head);
  else {
    if (!task.folder.path) span = emptySpan(head);
    const state = await prepareFolder(context, folder, span.after);
    span = await rebaseSpan(folder.repo.git, span, state.tree);
  }
  await pin(folder.repo, refPrefixOf(run, task), { before: span.before, after: span.after });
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

/** Checks `tree` out, and runs the user's set-up in it. Nothing that is there by then is work. */
export async function prepareFolder(context: StepContext, folder: TaskFolder, tree: string): Promise<FolderState> {
  const { run, config } = context;
  const start = await commitTree(folder.repo.git, tree, 'Work so far', refName(run.id, 'base'));
  // The folder borrows its objects, so the user's `git gc` must leave them.
  await pin(folder.repo, run.id, { [`start-${start.slice(0, 12)}`]: start });
  await folder.create(start);
  const command = config.team.worktree_setup;
  if (command) {
    context.onActivity('Running worktree_setup');
    const { exitCode, output } = await runShellCommand(command, {
      ...context,
      cwd: folder.path,
      env: hostFreeEnvironment(config),
    });
    if (exitCode !== 0) {
      await folder.remove();
      throw new FailureError({
        kind: 'config_error',
        message: `worktree_setup exited with ${exitCode}: ${output.slice(-600)}`,
      });
    }
  }
  return folder.finish();
}

export const conflictFailure = (paths: BytePath[], against: string): Failure => ({
  kind: 'conflict',
  message: `The work conflicts with ${against}: ${showPaths(paths)}. Nothing was changed.`,
});

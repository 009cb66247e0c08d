// Where a task works: in the user's own tree, or in a worktree of its own.

import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import { hostFreeEnvironment } from '../agents/environment';
import { FailureError } from '../base/failure';
import type { BoardEvent } from '../board/events';
import type { Run, Task } from '../board/run';
import { stateDir } from '../config/paths';
import { projectRoot } from '../config/project';
import { GitError } from '../workspace/git';
import { gitSnapshot } from '../workspace/git-snapshot';
import { findRepo, pin, type Repo, refName } from '../workspace/repo';
import { runShellCommand } from '../workspace/shell';
import { commitTree } from '../workspace/trees';
import { addWorktree, removeWorktree, worktreeWorkspace } from '../workspace/worktree';
import type { MeasureRequest } from './measure';
import type { StepContext } from './steps/context';

export const worktreesDir = (runId: string): string => join(stateDir(), 'worktrees', runId);

/** A task's id as a name that suits a folder and a ref on every system. */
export function slugOf(id: string): string {
  if (/^[a-z0-9_][a-z0-9_-]{0,30}$/.test(id)) return `task-${id}`;
  return `task.${createHash('sha256').update(id).digest('hex').slice(0, 10)}`;
}

export const refPrefixOf = (run: Run, { spec }: Task): string =>
  run.spec.isolated ? `${run.id}/${slugOf(spec.id)}` : run.id;

export async function usersRepo({ spec }: Run): Promise<Repo> {
  const repo = await findRepo(spec.cwd);
  if ('reason' in repo) throw new GitError(repo.reason);
  return repo;
}

/** The folder in a worktree that stands for `cd`. */
export function folderIn(worktree: string, { spec: { cwd } }: Run): string {
  const folder = join(worktree, relative(projectRoot(cwd), cwd));
  mkdirSync(folder, { recursive: true });
  return realpathSync.native(folder);
}

/** Where a task's steps run, and how they are measured. A worktree is made if the task has none, or has lost it. */
export async function placeOf(context: StepContext, task: Task): Promise<MeasureRequest> {
  const { run } = context;
  const refPrefix = refPrefixOf(run, task);
  if (!run.spec.isolated || task.spec.kind !== 'work') {
    if (!existsSync(run.spec.cwd)) throw new FailureError(`${run.spec.cwd} no longer exists.`);
    return { cwd: run.spec.cwd, refPrefix, span: task.span };
  }
  // Always the same path, since Gemini's sessions are tied to it.
  const path = join(worktreesDir(run.id), slugOf(task.spec.id));
  const span = task.folder.path ? task.span : undefined;
  if (!task.folder.path || !existsSync(path)) {
    await prepareWorktree(context, path, span?.after);
    context.commit({ type: 'worktree', actor: 'system', task: task.spec.id, path });
  }
  return { cwd: folderIn(path, run), refPrefix, span, workspace: await worktreeWorkspace(path) };
}

/** A worktree of `tree`, or of all that has passed so far, with the user's set-up run in it. */
export async function prepareWorktree(context: StepContext, path: string, tree?: string): Promise<void> {
  const { run, config } = context;
  const repo = await usersRepo(run);
  const start = await commitTree(repo.git, tree ?? run.integration?.head ?? '', 'Work so far', refName(run.id, 'base'));
  await addWorktree(repo, path, start);
  const command = config.team.worktree_setup;
  if (!command) return;
  context.onActivity('Running worktree_setup');
  const { exitCode, output } = await runShellCommand(command, {
    ...context,
    cwd: path,
    env: hostFreeEnvironment(config),
  });
  if (exitCode === 0) return;
  await removeWorktree(repo, path);
  throw new FailureError({
    kind: 'config_error',
    message: `worktree_setup exited with ${exitCode}: ${output.slice(-600)}`,
  });
}

/** Removes a task's worktree, unless that would destroy something. What did not pass is first kept at a ref. */
export async function releaseWorktree(run: Run, task: Task, isMerged: boolean): Promise<BoardEvent> {
  const released = { type: 'worktree', actor: 'system', task: task.spec.id } as const;
  const path = task.folder.path ?? '';
  const prefix = refPrefixOf(run, task);
  try {
    const repo = await usersRepo(run);
    let tree = task.span?.after;
    if (!isMerged && existsSync(path)) {
      const snapshot = await gitSnapshot((await worktreeWorkspace(path)).repo);
      if (snapshot.leftOut.length > 0) return { ...released, keptAt: path };
      tree = snapshot.tree;
    } else if (task.span?.uncopied.length) return { ...released, keptAt: path };
    const isWorthKeeping = !isMerged && tree !== undefined && tree !== task.span?.before;
    if (isWorthKeeping && tree) {
      await pin(repo, prefix, {
        kept: await commitTree(repo.git, tree, `Task ${task.spec.id}`, refName(run.id, 'base')),
      });
    }
    await removeWorktree(repo, path);
    return { ...released, keptAt: isWorthKeeping ? refName(prefix, 'kept') : undefined };
  } catch {
    return { ...released, keptAt: path };
  }
}

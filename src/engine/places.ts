// The names of a run's folders and refs.

import { createHash } from 'node:crypto';
import { mkdirSync, realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Failure } from '../base/failure';
import type { Span } from '../board/evidence';
import type { Run, Task } from '../board/run';
import { stateDir } from '../config/paths';
import { projectRoot } from '../config/project';
import { type BytePath, GitError, showPaths } from '../workspace/git';
import { relativePath } from '../workspace/meter';
import type { Repo } from '../workspace/repo';
import { headOf, pin, refName } from '../workspace/repo';
import { commitTree } from '../workspace/trees';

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

/** A commit of `tree` for a folder to start from. The folder borrows its objects, so the user's `git gc` must leave them. */
export async function pinnedStart(repo: Repo, run: Run, tree: string): Promise<string> {
  const parent = run.spec.isolated ? refName(run.id, 'base') : await headOf(repo);
  const start = await commitTree(repo.git, tree, 'Work so far', parent);
  await pin(repo, run.id, { [`start-${start.slice(0, 12)}`]: start });
  return start;
}

export const conflictFailure = (paths: BytePath[], against: string): Failure => ({
  kind: 'conflict',
  message: `The work conflicts with ${against}: ${showPaths(paths)}. Nothing was changed.`,
});

/** A path in the repository as the lead reads it: from `cd`. */
export const shownPath = ({ spec: { cwd } }: Run, path: BytePath): string => relativePath(path, projectRoot(cwd), cwd);

// Putting tasks' folders away. None is deleted before a snapshot has shown that all its work is somewhere else.

import { existsSync, readdirSync, rmdirSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { BoardEvent } from '../board/events';
import type { Run, Task } from '../board/run';
import { holds } from '../config/paths';
import { type FolderState, TaskFolder } from '../workspace/isolated/folder';
import { emptySpan } from '../workspace/meter';
import { findRepo, pin, type Repo, refName, requireRepo } from '../workspace/repo';
import { entriesOf } from '../workspace/toolchains/files';
import { commitTree } from '../workspace/trees';
import type { Journal } from './journal';
import { measurementOf } from './measure/folder';
import { refPrefixOf, worktreesDir } from './places';

/** For a folder whose snapshot has just been merged. */
export async function releaseMerged(task: Task, folder: TaskFolder, state: FolderState): Promise<BoardEvent> {
  // Windows does not let go of a folder that a program has open.
  const keptAt = state.leftovers.length > 0 ? folder.path : await folder.remove().catch(() => folder.path);
  return { type: 'worktree', actor: 'system', task: task.spec.id, keptAt };
}

/** For one that will not be merged. Its work stays at a ref of this name or, where git cannot hold it all, where it is. */
export async function releaseUnmerged(run: Run, task: Task, name: string): Promise<BoardEvent[]> {
  const released = { type: 'worktree', actor: 'system', task: task.spec.id } as const;
  const path = task.folder.path ?? '';
  try {
    const folder = new TaskFolder(await requireRepo(run.spec.cwd), path);
    const span = task.span ?? emptySpan(run.integration?.head ?? '');
    let state: FolderState = { tree: span.after, leftovers: [] };
    if (folder.exists()) {
      await folder.open(span.after);
      state = await folder.look();
    }
    if (state.leftovers.length > 0)
      return [
        await measurementOf(run, task, folder, { ...span, after: state.tree }, state),
        { ...released, keptAt: path },
      ];

    const keptAt = state.tree === span.before ? undefined : await keepTree(folder.repo, run, task, state.tree, name);
    const remains = await folder.remove();
    return [{ ...released, keptAt: keptAt ?? remains }];
  } catch {
    return [{ ...released, keptAt: path }];
  }
}

/** Returns the ref. */
export async function keepTree(repo: Repo, run: Run, task: Task, tree: string, name: string): Promise<string> {
  const prefix = refPrefixOf(run, task);
  await pin(repo, prefix, {
    [name]: await commitTree(repo.git, tree, `Task ${task.spec.id}`, refName(run.id, 'base')),
  });
  return refName(prefix, name);
}

/** Puts a closed run's folders away. */
export async function tidy(journal: Journal): Promise<void> {
  const run = journal.update((current) => current);
  for (const task of run.tasks.values()) if (task.folder.path) journal.append(await releaseUnmerged(run, task, 'kept'));
  const parent = worktreesDir(run.id);
  const repo = await findRepo(run.spec.cwd);
  if (!existsSync(parent) || 'reason' in repo) return;

  const kept = [...run.tasks.values()].flatMap(({ folder }) => folder.keptAt ?? []).filter((path) => isAbsolute(path));
  // They only take room, so one that cannot be removed is no fault.
  for (const path of kept) await new TaskFolder(repo, path).removeCaches().catch(() => {});
  // No agent has worked in the others: a crash left them half made, or they served a `verify`.
  const others = entriesOf(parent).filter((slot) => !kept.some((path) => holds(slot, path)));
  for (const slot of others) await new TaskFolder(repo, slot).remove().catch(() => {});
  if (readdirSync(parent).length === 0) rmdirSync(parent);
}

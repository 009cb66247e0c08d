import { existsSync, readdirSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { removeWorktree } from '../workspace/worktree';
import type { Journal } from './journal';
import { releaseWorktree, usersRepo, worktreesDir } from './places';

/** Puts a closed run's worktrees away. */
export async function tidy(journal: Journal): Promise<void> {
  const run = journal.update((current) => current);
  for (const task of run.tasks.values())
    if (task.folder.path) journal.append([await releaseWorktree(run, task, false)]);
  const folder = worktreesDir(run.id);
  if (!existsSync(folder)) return;
  // A crash can leave one that no agent has worked in: half made, or for the combined `verify`.
  const kept = new Set([...run.tasks.values()].map((task) => task.folder.keptAt));
  const strays = readdirSync(folder)
    .map((name) => join(folder, name))
    .filter((path) => !kept.has(path));
  const repo = await usersRepo(run).catch(() => undefined);
  if (repo) for (const path of strays) await removeWorktree(repo, path);
  if (readdirSync(folder).length === 0) rmdirSync(folder);
}

import { rm } from 'node:fs/promises';
import { FailureError, throwIf } from '../base/failure';
import { limitToMs, withTimeLimit } from '../base/timers';
import { equip } from '../workspace/isolated/equip';
import { type FolderState, TaskFolder } from '../workspace/isolated/folder';
import { nestedPath } from '../workspace/isolated/neighbours';
import type { Repo } from '../workspace/repo';
import { type CommandScope, refuseCommand, runCommand } from './command';

/** What a folder is made from. */
export interface Blueprint {
  commit: string;
  neighbours: string[];
}

export const setupOf = ({ project, config }: CommandScope): string => project.setup ?? config.team.worktree_setup ?? '';

/** Checks the commit out, brings the dependencies, and runs the setup. Nothing that is there by then is work. */
export async function prepareFolder(
  scope: CommandScope,
  folder: TaskFolder,
  { commit, neighbours }: Blueprint,
  leadMoves = 0,
): Promise<FolderState> {
  await folder.create(commit);
  try {
    await bringDependencies(scope, folder, neighbours);
    await runSetup(scope, folder);
  } catch (error) {
    await folder.remove();
    throw error;
  }
  folder.note({ prepared: { setup: setupOf(scope), leadMoves } });
  return folder.finish();
}

/** Returns whether anything was new. */
export async function bringDependencies(
  scope: CommandScope,
  folder: TaskFolder,
  neighbours: string[],
): Promise<boolean> {
  scope.onActivity('Copying dependencies');
  const { hasChanged, warnings } = await equip(folder, neighbours);
  scope.warn(warnings);
  return hasChanged;
}

export async function runSetup(scope: CommandScope, folder: TaskFolder): Promise<void> {
  const { project, config } = scope;
  const command = setupOf(scope);
  if (!command) return;
  throwIf(refuseCommand('setup', project.setup, config));
  const name = project.setup ? 'The setup in .ccg.toml' : 'worktree_setup';
  scope.onActivity('Running the setup');
  const { exitCode, output } = await withTimeLimit(limitToMs(config.team.verify_timeout), scope.signal, (signal) =>
    runCommand({ ...scope, signal }, command, { cwd: folder.path, folder }),
  );
  if (exitCode === 0) return;
  const ending = exitCode === undefined ? 'was stopped, or ran past verify_timeout' : `exited with ${exitCode}`;
  throw new FailureError({ kind: 'config_error', message: `${name} ${ending}: ${output.slice(-600)}` });
}

/** Lends `work` a folder in `slot`, in which no agent works. */
export async function inFreshFolder<Result>(
  scope: CommandScope,
  { repo, slot, ...blueprint }: Blueprint & { repo: Repo; slot: string },
  work: (folder: TaskFolder) => Promise<Result>,
): Promise<Result> {
  const folder = new TaskFolder(repo, nestedPath(slot, repo.root, blueprint.neighbours));
  try {
    await prepareFolder(scope, folder, blueprint);
    return await work(folder);
  } finally {
    await folder.remove();
    await rm(slot, { recursive: true, force: true });
  }
}

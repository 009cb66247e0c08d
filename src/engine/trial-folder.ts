import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Run } from '../board/run';
import type { TaskFolder } from '../workspace/isolated/folder';
import { findNeighbours } from '../workspace/isolated/neighbours';
import { requireRepo } from '../workspace/repo';
import { pinnedStart, worktreesDir } from './places';
import { inFreshFolder } from './prepare';
import type { StepContext } from './steps/context';

interface Trial {
  tree: string;
  /** For the folder, which no other step uses meanwhile. */
  name: string;
  /** What will run there. */
  commands: string[];
}

/** Lends `work` a folder with this tree and the project's dependencies, in any mode. */
export async function inTrialFolder<Result>(
  context: StepContext,
  { tree, name, commands }: Trial,
  work: (folder: TaskFolder) => Promise<Result>,
): Promise<Result> {
  const { run } = context;
  const { cwd, isolated } = run.spec;
  const repo = await requireRepo(cwd);
  const { neighbours = [] } = isolated ? run : await findNeighbours(repo, tree, { commands, cwd });
  const blueprint = {
    repo,
    neighbours,
    commit: await pinnedStart(repo, run, tree),
    slot: join(worktreesDir(run.id), name),
  };
  return inFreshFolder(context, blueprint, work).finally(() => removeTrialFolders(run));
}

/** A run in the user's own tree has no other folders. */
export async function removeTrialFolders({ id, spec }: Run): Promise<void> {
  if (!spec.isolated) await rm(worktreesDir(id), { recursive: true, force: true }).catch(() => {});
}

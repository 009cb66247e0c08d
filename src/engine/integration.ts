import type { BoardEvent } from '../board/events';
import type { Run, Task } from '../board/run';
import { toChangedFiles } from '../workspace/meter';
import { pin, type Repo, refName } from '../workspace/repo';
import { commitTree, diffTrees } from '../workspace/trees';

/** Makes `head` the run's merged tree. Each one stays reachable, since a task that is dropped is taken out by them. */
export async function integrate(
  repo: Repo,
  run: Run,
  { base, head }: { base: string; head: string },
  task?: Task,
): Promise<BoardEvent> {
  const result = await commitTree(repo.git, head, `The result of run ${run.id}`, refName(run.id, 'result'));
  await pin(repo, run.id, { result });
  const changedFiles = toChangedFiles(await diffTrees(repo.git, base, head), repo.root, run.spec.cwd);
  return { type: 'integrated', actor: 'system', task: task?.spec.id, base, head, changedFiles };
}

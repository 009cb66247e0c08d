import { FailureError } from '../base/failure';
import type { BoardEvent } from '../board/events';
import { type Run, spanInUsersTree } from '../board/run';
import { StoredJournal } from '../engine/journal';
import { usersWorkspace } from '../engine/measure';
import { recover } from '../engine/recovery';
import { GitError, showPath } from '../workspace/git';
import { undoSpan } from '../workspace/undo';
import { liveOwner } from './ownership';
import { loadRun, type Project } from './project';

/** Takes a run's changes out of the user's tree, and closes the run if it is open. */
export async function undoRun(project: Project, run: Run): Promise<void> {
  const runId = run.id;
  if (run.busy.steps > 0 && !liveOwner(project, runId)) {
    await recover(new StoredJournal(project, runId, project.owners.of(runId).epoch), project.owners);
  }
  const span = spanInUsersTree(run);
  if (run.undoneAt) throw new FailureError(`The run is undone already. What that removed is at ${run.undoneAt}.`);
  if (run.busy.steps > 0 || liveOwner(project, runId))
    throw new FailureError('The run has a step under way. Cancel it, and then undo.');
  if (!span || (span.before === span.after && span.modes.length === 0)) {
    throw new FailureError('There is nothing to undo: no change to your tree was measured for this run.');
  }
  const result = await usersWorkspace(run.spec.cwd)
    .then((workspace) => undoSpan(workspace, runId, span))
    .catch((error: unknown) => {
      throw error instanceof GitError ? new FailureError(`Nothing was undone: ${error.message}.`) : error;
    });
  if ('conflicts' in result) {
    const paths = result.conflicts.slice(0, 20).map(showPath).join(', ');
    throw new FailureError(
      `Nothing was undone, because later edits conflict in: ${paths}. Take those back first, or edit by hand.`,
    );
  }
  project.log.transaction(() => {
    const { closed } = loadRun(project, runId);
    const closing: BoardEvent[] = closed
      ? []
      : [{ type: 'closed', actor: 'lead', status: 'cancelled', reason: 'undone' }];
    project.log.append(runId, [...closing, { type: 'undone', actor: 'lead', keptAt: result.keptAt }]);
  });
}

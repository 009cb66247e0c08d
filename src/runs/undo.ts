import { FailureError } from '../base/failure';
import type { BoardEvent } from '../board/events';
import type { Edit, Omission } from '../board/evidence';
import { editsOf, hasWritten, type Run } from '../board/run';
import { StoredJournal } from '../engine/journal';
import { usersWorkspace, withTreeLock } from '../engine/measure/users-tree';
import { recover } from '../engine/recovery';
import { warningEvents } from '../engine/steps/context';
import { GitError, showPaths } from '../workspace/git';
import { refName } from '../workspace/repo';
import type { Workspace } from '../workspace/snapshot';
import { pathsOf } from '../workspace/trees';
import { undoSpans } from '../workspace/undo';
import { ensureSupervisor, liveOwner } from './ownership';
import { loadRun, type Project } from './project';
import { findSpared } from './undo-spared';

const WHY_ABSENT =
  'its change is not in the tree; if it was stashed, or is on another branch, bring it back and undo again';

/** Takes a run's changes out of the user's tree, and closes the run if it is open. A further undo takes what one left. */
export async function undoRun(project: Project, run: Run): Promise<void> {
  const last = run.undos.at(-1);
  if (last && !last.left?.length)
    throw new FailureError(`The run is undone already. What that removed is at ${last.keptAt}.`);
  if (liveOwner(project, run.id) && (!run.closed || run.busy.steps > 0)) {
    throw new FailureError('The run has a step under way. Cancel it, and then undo.');
  }
  if (run.busy.steps > 0)
    await recover(new StoredJournal(project, run.id, project.owners.of(run.id).epoch), project.owners);
  if (!hasWritten(run)) {
    throw new FailureError(
      ['There is nothing to undo: no change to your tree was measured for this run.', ...commitWarnings(run)].join(' '),
    );
  }

  try {
    const workspace = await usersWorkspace(run.spec.cwd);
    await withTreeLock(workspace.repo, () => takeBack(project, run, workspace));
  } catch (error) {
    throw error instanceof GitError ? new FailureError(`Nothing was undone: ${error.message}.`) : error;
  }
}

async function takeBack(project: Project, run: Run, workspace: Workspace): Promise<void> {
  const fromMs = Date.now();
  const stillDue = run.undos.at(-1)?.left;
  const due = stillDue && new Set(pathsOf(stillDue));
  const spared = await findSpared(project, run, workspace);
  const name = run.undos.length === 0 ? 'undone' : `undone-${run.undos.length + 1}`;
  const result = await undoSpans(workspace, {
    spans: editsOf(run).map(({ span }) => span),
    takes: (path) => !spared.has(path) && (due?.has(path) ?? true),
    keepAs: { prefix: run.id, name },
  });
  if ('conflicts' in result) {
    const paths = showPaths(result.conflicts, 20);
    throw new FailureError(
      `Nothing was undone, because later edits conflict in: ${paths}. Take those back first, or edit by hand.`,
    );
  }

  const left: Omission[] = [
    ...result.absent.map((path) => ({ path, why: WHY_ABSENT })),
    ...[...spared].map(([path, why]) => ({ path, why })),
  ];
  if (!result.undone) throw new FailureError(`Nothing was undone. ${describeLeft(run, left)}`);
  const toMs = Date.now();
  const edit: Edit = { span: result.undone, fromMs, toMs, busy: [[fromMs, toMs]], doubtful: [] };
  project.log.transaction(() => {
    const { closed } = loadRun(project, run.id);
    const closing: BoardEvent[] = closed
      ? []
      : [{ type: 'closed', actor: 'lead', status: 'cancelled', reason: 'undone' }];
    project.log.append(run.id, [
      ...closing,
      ...warningEvents(commitWarnings(run)),
      { type: 'undone', actor: 'lead', keptAt: refName(run.id, name), edit, left },
    ]);
    if (!closed) ensureSupervisor(project, run);
  });
}

function commitWarnings({ closed, commit, approval }: Run): string[] {
  if (closed !== 'accepted' || !commit) return [];
  if (approval?.land === 'branch') return [`The branch stays. To remove it: git branch -D ${commit.branch}`];
  return [`Commit ${commit.id.slice(0, 12)} stays, and the undo is an uncommitted change on top of it.`];
}

function describeLeft({ id, spec }: Run, left: Omission[]): string {
  if (left.length === 0) return "The run's changes cancel each other out.";
  const reasons = [...new Set(left.map(({ why }) => why))];
  const sentences = reasons.map(
    (reason) => `${showPaths(pathsOf(left.filter(({ why }) => why === reason)), 5)}: ${reason}.`,
  );
  const before = refName(spec.isolated ? `${id}/landing` : id, 'before');
  return `${sentences.join(' ')} The tree before the work is at ${before}.`;
}

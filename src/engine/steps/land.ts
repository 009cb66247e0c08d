import { FailureError, unexpected } from '../../base/failure';
import type { BoardEvent } from '../../board/events';
import type { Edit } from '../../board/evidence';
import type { Run } from '../../board/run';
import { combinedVerifies, lacksVerify } from '../../workflows/execute';
import { writeTree } from '../../workspace/apply';
import { type BytePath, showPaths } from '../../workspace/git';
import { wholeSnapshot } from '../../workspace/git-snapshot';
import { emptySpan, pathsChangedIn, spanSince } from '../../workspace/meter';
import { pin, type Repo, refName } from '../../workspace/repo';
import { planAdvance } from '../../workspace/ship/publish';
import type { Snapshot, Workspace } from '../../workspace/snapshot';
import { commitTree, diffTrees, mergeTrees, setInTree } from '../../workspace/trees';
import { integrate } from '../integration';
import { usersWorkspace, withTreeLock } from '../measure/users-tree';
import { conflictFailure } from '../places';
import { type RunStep, type StepContext, type StepResult, warningEvents } from './context';
import { finishShipping } from './publish';

const MAX_REBASES = 3;

/** Writes the merged work into the user's tree, around their own edits, if `verify` has seen what that gives. */
export const land: RunStep = async (context) => {
  const workspace = await usersWorkspace(context.run.spec.cwd);
  return withTreeLock(workspace.repo, () => landLocked(context, workspace));
};

async function landLocked(context: StepContext, workspace: Workspace): Promise<StepResult> {
  const { run } = context;
  const { repo } = workspace;
  const { base = '', head = '' } = run.integration ?? {};
  const current = await wholeSnapshot(repo);
  const merged = await mergeTrees(repo.git, base, current.tree, head);
  // One that a crash interrupted was verified and decided then, and is only finished now.
  const resumed = run.landing;
  const isVerified = combinedVerifies(run).length === 0 || (merged.tree === head && !lacksVerify(run));
  if (merged.conflicts.length === 0 && !isVerified && !resumed) return rebase(run, repo, current.tree, merged.tree);

  const paths = await pathsChangedIn(repo.git, { before: base, after: head });
  let start: Snapshot | undefined;
  async function claim(): Promise<void> {
    if (resumed) return;
    if (run.commit) await planAdvance(repo, run.commit);
    start = await workspace.snapshot({ include: paths });
    await pin(repo, `${run.id}/landing`, { before: start.tree, as: merged.tree });
    // This commit is the point of no return: a cancel either came before it, or waits for the landing and is refused.
    context.commit({ type: 'measured', actor: 'system', span: emptySpan(start.tree), landsAs: merged.tree });
    if (run.closed || !run.landing) throw new FailureError({ kind: 'cancelled', message: 'Nothing landed.' });
  }
  const { conflicts } = merged.conflicts.length > 0 ? merged : await writeTree(repo.git, current, merged.tree, claim);

  const written = conflicts.length > 0 ? current.tree : merged.tree;
  const facts = run.landing ? [await measureLanding(run, workspace, start ?? run.landing.before, paths, written)] : [];
  if (conflicts.length === 0) {
    const shipped = await finishShipping(run, repo).catch(landedUncommitted);
    return { ...shipped, facts: [...facts, ...(shipped.facts ?? [])] };
  }
  const partly = resumed ? ['A part of the work may have landed before the interruption. undo takes it back.'] : [];
  return {
    facts: [...facts, ...warningEvents(partly)],
    failure: conflictFailure(conflicts, "edits made meanwhile in the user's tree"),
  };
}

/** The landing must be recorded all the same, or it could not be undone. */
function landedUncommitted(error: unknown): StepResult {
  const failure = error instanceof FailureError ? error.failure : unexpected(error);
  return { failure: { ...failure, message: `The files have landed. ${failure.message}` } };
}

/** Moves the run onto the user's tree as it is now, so that `verify`, and any task that must mend it, see that. */
async function rebase(run: Run, repo: Repo, base: string, head: string): Promise<StepResult> {
  if ((run.approval?.rebases ?? 0) >= MAX_REBASES) {
    return {
      failure: {
        kind: 'conflict',
        message: "The user's tree kept changing while verify ran, so nothing landed.",
        suggestion: 'Approve again once it is still.',
      },
    };
  }
  const drift = await pathsChangedIn(repo.git, { before: run.integration?.base ?? base, after: base });
  await pin(repo, run.id, {
    base: await commitTree(repo.git, base, `The start of run ${run.id}`, refName(run.id, 'base')),
  });
  const warnings = drift.length > 0 ? [driftWarning(drift)] : [];
  return { facts: [await integrate(repo, run, { base, head }), ...warningEvents(warnings)] };
}

export const driftWarning = (paths: BytePath[]): string =>
  `Drift: changed since the work was checked: ${showPaths(paths)}`;

/** Of all that has changed since the landing began, only its own paths are its doing, and only as it meant them. */
async function measureLanding(
  run: Run,
  workspace: Workspace,
  start: Snapshot | string,
  paths: BytePath[],
  written: string,
): Promise<BoardEvent> {
  const { repo, git } = workspace;
  const { landsAs = written, sinceMs = 0 } = run.landing ?? {};
  const span = await spanSince(workspace, start, paths);
  const own = new Set(paths);
  const isOwn = ({ path }: { path: BytePath }): boolean => own.has(path);
  const changes = await diffTrees(git, span.before, span.after);
  const before = await setInTree(
    git,
    span.before,
    changes.filter((change) => !isOwn(change)),
  );
  await pin(repo, `${run.id}/landing`, {
    [`from-${run.edits.length}`]: before,
    [`to-${run.edits.length}`]: span.after,
  });
  const doubtful = (await pathsChangedIn(git, { before: landsAs, after: written })).filter((path) => own.has(path));
  const toMs = Date.now();
  const edit: Edit = {
    span: { ...span, before, modes: span.modes.filter(isOwn), uncopied: span.uncopied.filter(isOwn) },
    fromMs: sinceMs,
    toMs,
    busy: [[sinceMs, toMs]],
    doubtful,
  };
  return { type: 'measured', actor: 'system', span, changedFiles: run.integration?.changedFiles ?? [], edit };
}

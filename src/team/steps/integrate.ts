// Isolated work, from the user's tree and back to it.
import { join } from 'node:path';
import type { BoardEvent } from '../../board/events';
import type { Span, VerifyResult } from '../../board/evidence';
import type { Run, Task } from '../../board/run';
import { finishMeasuring, type MeasureRequest, measured } from '../../delegate/measure';
import { combinedChecks } from '../../workflows/schedule';
import { applyToWorkingTree } from '../../workspace/apply';
import { type BytePath, runGit, showPath, splitNul } from '../../workspace/git';
import { gitSnapshot } from '../../workspace/git-snapshot';
import { emptySpan, toChangedFiles } from '../../workspace/meter';
import { pin, type Repo, refName } from '../../workspace/repo';
import { commitTree, diffTrees, mergeTrees } from '../../workspace/trees';
import { removeWorktree } from '../../workspace/worktree';
import { runCheck } from './check';
import { type RunStep, type StepContext, type StepResult, type TaskStep, warningEvents } from './context';
import { folderIn, placeOf, prepareWorktree, releaseWorktree, usersRepo, worktreesDir } from './place';
import { measurementEvents } from './work';

const actor = 'system';

/** Everything starts from the user's tree as it is now, uncommitted and untracked work included. */
export const snapshot: RunStep = async ({ run }) => {
  const repo = await usersRepo(run);
  const { tree, leftOut } = await gitSnapshot(repo);
  const head = await runGit(repo.git, ['rev-parse', '--quiet', '--verify', 'HEAD'], { codes: [0, 1] });
  const base = await commitTree(repo.git, tree, `The start of run ${run.id}`, head.toString().trim());
  await pin(repo, run.id, { base, result: base });
  const missing =
    leftOut.length > 0 ? [`Not copied to the worktrees: ${leftOut.slice(0, 5).map(showPath).join(', ')}`] : [];
  return {
    facts: [{ type: 'integrated', actor, base: tree, head: tree, changedFiles: [] }, ...warningEvents(missing)],
  };
};

export const merge: TaskStep = async (context, task) => {
  const { run } = context;
  const { id } = task.spec;
  const repo = await usersRepo(run);
  const { base = '', head = '' } = run.integration ?? {};
  const span = (await remeasureMarked(context, task)) ?? emptySpan(head);
  const unresolved = await stillMarked(repo, span.after, task.marked);
  if (unresolved.length > 0) return { facts: [{ type: 'conflicted', actor, task: id, paths: unresolved }] };

  const { tree, conflicts } = await mergeTrees(repo.git, span.before, head, span.after);
  if (conflicts.length > 0) return handBack(context, task, { ...span, before: head, after: tree }, conflicts);
  await pin(repo, run.id, {
    result: await commitTree(repo.git, tree, `The result of run ${run.id}`, refName(run.id, 'base')),
  });
  const changedFiles = toChangedFiles(await diffTrees(repo.git, base, tree), repo.root, run.spec.cwd);
  const released = await releaseWorktree(run, task, true);
  return { facts: [{ type: 'integrated', actor, task: id, base, head: tree, changedFiles }, released] };
};

/** The lead may have resolved the conflict by hand, in the worktree. */
async function remeasureMarked(context: StepContext, task: Task): Promise<Span | undefined> {
  if (!task.span || task.marked.length === 0 || task.rounds.conflicts > 0) return task.span;
  const place = await worktreePlace(context, task);
  context.commit(...measurementEvents(await finishMeasuring({ ...place, span: task.span }), task.spec.id));
  return task.span;
}

async function stillMarked({ git }: Repo, tree: string, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const args = ['grep', '-lzE', '^(<{7}|>{7}) [0-9a-f]{40}', tree, '--', ...paths.map((path) => `:(literal)${path}`)];
  return splitNul(await runGit(git, args, { codes: [0, 1] })).map((found) => showPath(found.slice(tree.length + 1)));
}

/** Brings the others' work into the task's worktree, with markers where it conflicts. */
async function handBack(context: StepContext, task: Task, span: Span, conflicts: BytePath[]): Promise<StepResult> {
  const place = await worktreePlace(context, task);
  const { tree: current } = await place.workspace.snapshot();
  const applied = await applyToWorkingTree(place.workspace.git, { current, from: current, to: span.after });
  if (applied.conflicts.length > 0)
    return { failure: conflictFailure(applied.conflicts, 'ignored files in its worktree') };
  await pin(place.workspace.repo, place.refPrefix, { before: span.before, after: span.after });
  const conflicted: BoardEvent = { type: 'conflicted', actor, task: task.spec.id, paths: conflicts.map(showPath) };
  return { facts: [...measurementEvents(await finishMeasuring({ ...place, span }), task.spec.id), conflicted] };
}

const worktreePlace = (context: StepContext, task: Task) => placeOf(context, task) as Promise<Required<MeasureRequest>>;

const conflictFailure = (paths: BytePath[], against: string): StepResult['failure'] => ({
  kind: 'conflict',
  message: `The work conflicts with ${against}: ${paths.slice(0, 10).map(showPath).join(', ')}. Nothing was changed.`,
});

/** Tasks that each pass can still fail together. */
export const verifyAll: RunStep = async (context) => {
  const { run } = context;
  const path = join(worktreesDir(run.id), 'combined');
  await prepareWorktree(context, path);
  try {
    let result: VerifyResult = { passed: true, exit_code: 0, rounds: 0 };
    for (const command of combinedChecks(run)) {
      if (result.passed) result = await runCheck(context, command, folderIn(path, run), 0);
    }
    return { facts: [{ type: 'verified', actor, result }] };
  } finally {
    await removeWorktree(await usersRepo(run), path);
  }
};

export const landingPlace = ({ id, spec, span }: Run): MeasureRequest => ({
  cwd: spec.cwd,
  refPrefix: `${id}/landing`,
  span,
});

/** A merge, so repeating it after a crash changes nothing twice. It is measured like a turn, which is what undo needs. */
export const land: RunStep = async (context) => {
  const { run } = context;
  const repo = await usersRepo(run);
  const { base = '', head = '' } = run.integration ?? {};
  let canUndo = false;
  function onBegun(span: Span): void {
    context.commit({ type: 'measured', actor, span });
    canUndo = true;
  }
  const [applied, measurement] = await measured({ ...landingPlace(run), onBegun }, async () =>
    canUndo
      ? applyToWorkingTree(repo.git, { current: (await gitSnapshot(repo)).tree, from: base, to: head })
      : undefined,
  );
  if (!applied) {
    const message = `Nothing landed, since it could not have been undone. ${measurement.warnings.join(' ')}`;
    return { failure: { kind: 'subprocess_error', message } };
  }
  const { conflicts } = applied;
  const facts = measurementEvents(measurement);
  if (conflicts.length > 0)
    return { facts, failure: conflictFailure(conflicts, "edits made meanwhile in the user's tree") };
  return { facts, writes: [{ type: 'closed', actor: 'lead', status: 'accepted' }] };
};

// A run as the lead reads it: the current state only.

import { causeDetail, isoTime, treatmentOf } from '../base/causes';
import { describeFailure } from '../base/failure';
import type { LeadAction } from '../base/vocabulary';
import type { Handoff } from '../board/answers';
import type { Party, Review, State } from '../board/events';
import type { ChangedFile, Usage, VerifyResult } from '../board/evidence';
import { briefVerify, type Omission } from '../board/evidence';
import { evidenceOf, fixRoundsOf, hasPassed, hasWritten, type Run, type Task, tasksOf } from '../board/run';
import { writes } from '../board/spec';
import { shownPath, worktreesDir } from '../engine/places';
import { modeOf } from '../workflows';
import { allowedActions } from '../workflows/decide';
import { retryTimeOf } from '../workflows/keep-going';
import { strayFiles } from '../workflows/task';
import { refName } from '../workspace/repo';
import { type Status, statusOf } from './ownership';
import { loadRun, type Project } from './project';
import { earlierResultsOf, handoffOf, reviewSummaryOf } from './said';

export interface TaskView {
  task_id: string;
  state: State;
  next_actor: Party;
  SESSION_ID?: string;
  passed?: true;
  dropped?: true;
  question?: string;
  /** Why it is blocked, when that is not a question. */
  cause?: string;
  reason?: string;
  error_detail?: ReturnType<typeof causeDetail>;
  waiting_until?: string;
  /** Who has the task, once it has been escalated, and who had it before. */
  worker?: string;
  escalated_from?: string[];
  handoff?: Omit<Handoff, 'question'>;
  changed_files?: ChangedFile[];
  out_of_scope?: string[];
  verify?: VerifyResult;
  weakened_checks?: Omission[];
  verdict?: string;
  review_summary?: string;
  /** Each reviewer's own verdict. */
  panel?: Record<string, Review['verdict']>;
  findings?: Review['findings'];
  result?: string;
  result_file?: string;
  earlier_results?: string[];
  not_landed?: Omission[];
  worktree?: string;
  kept_at?: string;
}

export interface RunView {
  run: string;
  mode: string;
  revision: number;
  status: Status;
  reason?: string;
  tasks: TaskView[];
  changed_files?: ChangedFile[];
  verify?: VerifyResult;
  weakened_checks?: Omission[];
  report?: object;
  commit?: string;
  branch?: string;
  /** Accepted although `verify` failed. */
  forced?: true;
  not_landed?: Omission[];
  undone?: true;
  not_undone?: Omission[];
  /** Where work that is not in the user's tree can be found. */
  kept_at?: string;
  usage: Usage & { turns: number; unpriced_turns?: number };
  warnings?: string[];
  next: LeadAction[];
}

const orNothing = <T>(items: T[] | undefined): T[] | undefined => (items?.length ? items : undefined);

export function viewRun(project: Project, runId: string): RunView {
  const status = statusOf(project, runId);
  return viewOf(loadRun(project, runId), status);
}

export function viewOf(run: Run, status: Status): RunView {
  const commit = run.closed === 'accepted' ? run.commit : undefined;
  const { integration, spent } = run;
  const undo = run.undos.at(-1);
  return {
    run: run.id,
    mode: run.spec.mode,
    revision: run.revision,
    status,
    reason: reasonOf(run),
    tasks: [...run.tasks.values()]
      .filter(({ standing, folder }) => standing !== 'dropped' || folder.path || folder.keptAt)
      .map((task) => viewTask(run, task)),
    changed_files: orNothing(integration?.changedFiles),
    verify: run.verify && briefVerify(run.verify),
    weakened_checks: run.verify && orNothing(tasksOf(run).flatMap(({ weakenedChecks }) => weakenedChecks)),
    report: modeOf(run).report?.(run),
    commit: commit?.id,
    branch: commit?.branch,
    forced: (run.closed === 'accepted' && run.verify?.passed === false) || undefined,
    not_landed: run.closed === 'accepted' ? orNothing(tasksOf(run).flatMap(notLandedOf)) : undefined,
    undone: undo ? true : undefined,
    not_undone: orNothing(undo?.left?.map(({ path, why }) => ({ path: shownPath(run, path), why }))),
    kept_at: undo?.keptAt ?? unlandedAt(run),
    usage: {
      turns: spent.turns,
      input_tokens: spent.inputTokens,
      cached_input_tokens: spent.cachedTokens,
      output_tokens: spent.outputTokens,
      cost_usd: spent.pricedTurns > 0 ? Number(spent.costUsd.toFixed(6)) : undefined,
      unpriced_turns: (spent.pricedTurns > 0 && spent.unpricedTurns) || undefined,
    },
    warnings: orNothing([...run.warnings, ...emptyPassWarnings(run)]),
    next: nextFor(run, status),
  };
}

function reasonOf({ failure, closed, closeReason, verify, hasDrifted }: Run): string | undefined {
  if (failure && failure.kind !== 'cancelled') return describeFailure(failure);
  if (closed || !hasDrifted || verify?.passed !== false) return closeReason;
  return "verify fails with the user's later changes, so the run was not accepted. Mend that and approve again, or approve with force.";
}

/** With no reviewer, nothing else stops a worker that says it is done after its edit failed. */
function emptyPassWarnings(run: Run): string[] {
  const ids = tasksOf(run)
    .filter((task) => hasPassed(task) && writes(task.spec) && task.changedFiles?.length === 0)
    .map(({ spec }) => spec.id);
  return ids.length > 0 ? [`Passed without changing a file, so the work may not be done: ${ids.join(', ')}.`] : [];
}

/** The merged work where it did not land, or else the folders that hold what could not. */
function unlandedAt(run: Run): string | undefined {
  if (run.closed !== 'accepted') {
    const isHeldUp = run.closed || run.failure;
    return isHeldUp && run.integration?.changedFiles.length ? refName(run.id, 'result') : undefined;
  }
  const [first, ...others] = tasksOf(run).filter(({ folder }) => folder.notLanded.length > 0);
  return others.length > 0 ? worktreesDir(run.id) : first?.folder.keptAt;
}

const notLandedOf = ({ folder }: Task): Omission[] => folder.notLanded.map(({ path, why }) => ({ path, why }));

function nextFor(run: Run, status: Status): LeadAction[] {
  const undo: LeadAction[] = hasWritten(run) && run.undos.length === 0 ? ['undo'] : [];
  if (run.closed) return undo;
  if (run.spec.mode === 'direct') return status === 'interrupted' ? ['cancel', ...undo] : [];
  return status === 'interrupted' ? ['resume', 'cancel'] : allowedActions(run);
}

function viewTask(run: Run, task: Task): TaskView {
  const { spec, block, folder } = task;
  const { answer, answerFile, opinions } = task.round;
  const { review, ...evidence } = evidenceOf(task);
  // In the user's own tree, a later result is about the same files.
  const later = run.spec.isolated ? undefined : run.verify;
  const verify = later ? { ...later, rounds: fixRoundsOf(task) } : evidence.verify;
  const retryAtMs = run.closed ? undefined : retryTimeOf(run, task);
  const isDropped = task.standing === 'dropped';
  const isQuestion = block?.cause === 'question';
  const hasResult =
    spec.kind === 'work' && (!writes(spec) || run.spec.mode === 'direct' || block?.cause === 'malformed');
  return {
    task_id: spec.id,
    state: task.state,
    next_actor: task.nextActor,
    SESSION_ID: spec.kind === 'work' ? task.sessions.worker : undefined,
    passed: (hasPassed(task) && later?.passed !== false) || undefined,
    dropped: isDropped || undefined,
    question: isQuestion ? block.text : undefined,
    cause: isQuestion ? undefined : block?.cause,
    // A malformed plan's fault may quote the plan.
    reason: isQuestion || (spec.kind === 'plan' && !run.leadPlan) ? undefined : block?.text,
    error_detail: block?.failure && treatmentOf(block.failure).reason ? causeDetail(block.failure) : undefined,
    waiting_until: retryAtMs === undefined ? undefined : isoTime(retryAtMs),
    worker: task.formerWorkers.length > 0 ? spec.agent : undefined,
    escalated_from: orNothing(task.formerWorkers),
    handoff: handoffOf(task),
    changed_files: task.changedFiles,
    out_of_scope: orNothing(strayFiles(task)),
    verify: verify && briefVerify(verify),
    weakened_checks: orNothing(task.weakenedChecks),
    verdict: review?.verdict,
    review_summary: reviewSummaryOf(review),
    panel: opinions && Object.fromEntries([...opinions].map(([member, { verdict }]) => [member, verdict])),
    findings: review?.findings,
    result: (hasResult && answer) || undefined,
    result_file: hasResult ? answerFile : undefined,
    earlier_results: hasResult ? earlierResultsOf(task) : undefined,
    not_landed: orNothing(notLandedOf(task)),
    worktree: block || isDropped ? folder.path : undefined,
    kept_at: folder.keptAt,
  };
}

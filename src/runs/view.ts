// A run as the lead reads it: the current state only.
import { describeFailure } from '../base/failure';
import type { LeadAction } from '../base/vocabulary';
import type { Finding, Handoff } from '../board/answers';
import type { Party, State } from '../board/events';
import type { ChangedFile, Usage, VerifyResult } from '../board/evidence';
import { briefVerify } from '../board/evidence';
import { hasPassed, type Run, spanInUsersTree, type Task } from '../board/run';
import { writes } from '../board/spec';
import { modeOf } from '../workflows';
import { allowedActions } from '../workflows/decide';
import { strayFiles } from '../workflows/task';
import { refName } from '../workspace/repo';
import { type Status, statusOf } from './ownership';
import { loadRun, type Project } from './project';

export interface TaskView {
  task_id: string;
  state: State;
  next_actor: Party;
  passed?: true;
  dropped?: true;
  question?: string;
  /** Why it is blocked, when that is not a question. */
  cause?: string;
  reason?: string;
  handoff?: Omit<Handoff, 'question'>;
  changed_files?: ChangedFile[];
  out_of_scope?: string[];
  verify?: VerifyResult;
  verdict?: string;
  findings?: Finding[];
  result?: string;
  result_file?: string;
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
  report?: object;
  undone?: true;
  /** Where work that is not in the user's tree can be found. */
  kept_at?: string;
  usage: Usage & { turns: number; unpriced_turns?: number };
  warnings?: string[];
  next: LeadAction[];
}

const orNothing = <T>(items: T[] | undefined): T[] | undefined => (items?.length ? items : undefined);

export function viewRun(project: Project, runId: string): RunView {
  const status = statusOf(project, runId);
  const run = loadRun(project, runId);
  const { integration, spent } = run;
  const isUnlanded = run.closed !== 'accepted' && (run.closed || run.failure) && integration?.changedFiles.length;
  return {
    run: run.id,
    mode: run.spec.mode,
    revision: run.revision,
    status,
    reason: (run.failure && describeFailure(run.failure)) ?? run.closeReason,
    tasks: [...run.tasks.values()]
      .filter(({ standing, folder }) => standing !== 'dropped' || folder.path || folder.keptAt)
      .map((task) => viewTask(run, task)),
    changed_files: orNothing(integration?.changedFiles),
    verify: run.verify && briefVerify(run.verify),
    report: modeOf(run).report?.(run),
    undone: run.undoneAt ? true : undefined,
    kept_at: run.undoneAt ?? (isUnlanded ? refName(run.id, 'result') : undefined),
    usage: {
      turns: spent.turns,
      input_tokens: spent.inputTokens,
      cached_input_tokens: spent.cachedTokens,
      output_tokens: spent.outputTokens,
      cost_usd: spent.pricedTurns > 0 ? Number(spent.costUsd.toFixed(6)) : undefined,
      unpriced_turns: (spent.pricedTurns > 0 && spent.unpricedTurns) || undefined,
    },
    warnings: orNothing(run.warnings),
    next: nextFor(run, status),
  };
}

function nextFor(run: Run, status: Status): LeadAction[] {
  const span = spanInUsersTree(run);
  const undo: LeadAction[] = span && span.before !== span.after && !run.undoneAt ? ['undo'] : [];
  if (run.closed) return undo;
  if (run.spec.mode === 'direct') return status === 'interrupted' ? ['cancel', ...undo] : [];
  return status === 'interrupted' ? ['resume', 'cancel'] : allowedActions(run);
}

function viewTask(run: Run, task: Task): TaskView {
  const { spec, block, folder } = task;
  const { handoff, verify, review, answer, answerFile } = task.round;
  const isDropped = task.standing === 'dropped';
  const isQuestion = block?.cause === 'question';
  const hasResult =
    spec.kind === 'work' && (!writes(spec) || run.spec.mode === 'direct' || block?.cause === 'malformed');
  const { question: _question, ...handedOff } = handoff ?? {};
  return {
    task_id: spec.id,
    state: task.state,
    next_actor: task.nextActor,
    passed: hasPassed(task) || undefined,
    dropped: isDropped || undefined,
    question: isQuestion ? block.text : undefined,
    cause: isQuestion ? undefined : block?.cause,
    // A malformed plan's fault may quote the plan.
    reason: isQuestion || (spec.kind === 'plan' && !run.leadPlan) ? undefined : block?.text,
    handoff: handoff && (handedOff as TaskView['handoff']),
    changed_files: task.changedFiles,
    out_of_scope: orNothing(strayFiles(task)),
    verify: verify && briefVerify(verify),
    verdict: review?.verdict,
    findings: review?.findings,
    result: (hasResult && answer) || undefined,
    result_file: hasResult ? answerFile : undefined,
    worktree: block || isDropped ? folder.path : undefined,
    kept_at: folder.keptAt,
  };
}

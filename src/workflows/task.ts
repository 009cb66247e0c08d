// The life of one task, which every mode shares.

import type { BoardEvent, Message, Step } from '../board/events';
import { describeVerify } from '../board/evidence';
import { describeFindings } from '../board/findings';
import type { Run, Task } from '../board/run';
import { evidenceOf, hasPassed } from '../board/run';
import { outOfScope } from '../board/scope';
import { writes } from '../board/spec';
import { type Action, awaitLead, commit, offer } from './action';
import type { Allowance } from './caps';
import { beyondTheWorker, cannotStart } from './failed-verify';
import { cureFailure, describeIncurable, escalate } from './keep-going';

/** Each has the task verified and reviewed anew. */
const MAX_OUTSIDE_EDITS = 3;

export const strayFiles = ({ changedFiles = [], spec }: Task): string[] =>
  outOfScope(
    changedFiles.map(({ path }) => path),
    spec.scope,
  );

/** The next thing for a task that may go on now. Nothing while it is busy or waits for the lead. */
export function advanceTask(run: Run, task: Task, allowance: Allowance): Action | undefined {
  if (task.step || task.nextActor === 'lead') return undefined;
  const { failure } = task;
  if (failure?.kind === 'malformed' && task.state === 'EXECUTE' && !task.round.wasRepaired)
    return turn(task, 'repair', allowance);
  if (failure) return cureFailure(run, task) ?? block(task, failure.kind, describeIncurable(task));
  if (task.state === 'PLAN') return begin(task);
  if (task.state === 'EXECUTE') return turn(task, 'work', allowance);
  if (task.spec.kind !== 'work') return undefined;
  // Its folder has the markers now, which no check should be blamed for.
  if (task.round.conflicts) return merge(run, task);
  if (task.isSteered) return commit(backToWorker(task));
  if (task.setbacks.outsideEdits > MAX_OUTSIDE_EDITS) {
    return block(task, 'conflict', 'The files in its worktree keep changing. Stop what writes there, and resume.');
  }
  return (task.round.isWaived ? undefined : judge(run, task, allowance)) ?? merge(run, task) ?? pass(task);
}

export const begin = ({ spec }: Task): Action =>
  commit({ type: 'moved', actor: 'worker', task: spec.id, to: 'EXECUTE', next: 'worker' });

/** Scope, then verify, then review: the cheapest first. */
function judge(run: Run, task: Task, allowance: Allowance): Action | undefined {
  const { spec, setbacks } = task;
  const { verify, review } = evidenceOf(task);
  const strays = strayFiles(task);
  if (strays.length > 0 && setbacks.strays === 0) return sendBack(task, 'strays', strays.slice(0, 50).join('\n'));
  if (strays.length > 0)
    return block(task, 'scope_violation', `Changed outside write_scope: ${strays.slice(0, 10).join(', ')}.`);
  const missing = task.folder.notLanded.filter(({ blocks }) => blocks).slice(0, 10);
  if (missing.length > 0) {
    return block(
      task,
      'not_landed',
      `A part of the work cannot land: ${missing.map(({ path, why }) => `${path} (${why})`).join(', ')}.`,
    );
  }
  const limit = run.caps?.reviewRounds ?? 1;

  if (spec.verify && !verify) return { type: 'step', step: 'verify', task: spec.id };
  if (spec.verify && verify?.passed === false) {
    const told = { kind: 'verify_failed', text: describeVerify(spec.verify, verify) } as const;
    const hopeless = beyondTheWorker(run, task);
    if (!hopeless && setbacks.failedVerifies < limit && writes(spec)) return sendBack(task, told.kind, told.text);
    const why = hopeless ?? `verify has failed ${setbacks.failedVerifies} time(s); max_review_rounds is ${limit}.`;
    const isMendable = writes(spec) && !cannotStart(task);
    return (isMendable ? handOver(run, task, told, why) : undefined) ?? block(task, 'verify_failed', why);
  }

  if (!spec.reviewer) return undefined;
  if (!review) return turn(task, 'review', allowance);
  if (review.verdict === 'inconclusive') return block(task, 'inconclusive', review.summary);
  if (review.verdict !== 'revise') return undefined;
  const told = { kind: 'findings', text: describeFindings(review) } as const;
  if (setbacks.rejections < limit) return sendBack(task, told.kind, told.text);
  const why = `The reviewer still asks for changes after the max_review_rounds of ${limit}.`;
  return handOver(run, task, told, why) ?? block(task, 'cap', why);
}

/** Sends the work back to the next worker, if there is one. */
function handOver(run: Run, task: Task, told: Message, why: string): Action | undefined {
  const escalation = escalate(run, task, why);
  if (escalation.length === 0) return undefined;
  return commit(...escalation, { type: 'message', actor: 'reviewer', task: task.spec.id, ...told }, backToWorker(task));
}

/** A conflict goes back to the worker once, and then to the lead. */
function merge(run: Run, task: Task): Action | undefined {
  const { isMerged, isWaived, conflicts } = task.round;
  if (!run.spec.isolated || isMerged) return undefined;
  if (!conflicts) return { type: 'step', step: 'merge', task: task.spec.id };
  const paths = conflicts.join('\n');
  if (task.setbacks.conflicts <= 1 && !isWaived) return sendBack(task, 'conflict', paths);
  return block(
    task,
    'conflict',
    `It conflicts with work that has passed, in: ${conflicts.slice(0, 10).join(', ')}. Approving the task takes the files as they are in its worktree.`,
  );
}

const pass = ({ spec }: Task): Action => commit({ type: 'passed', actor: 'reviewer', task: spec.id });

function turn(task: Task, step: Step, allowance: Allowance): Action {
  const cap = allowance.take();
  return cap ? block(task, 'cap', cap) : { type: 'step', step, task: task.spec.id };
}

function block({ spec, nextActor }: Task, cause: string, text: string): Action {
  return commit({
    type: 'moved',
    actor: nextActor,
    task: spec.id,
    to: 'BLOCKED',
    next: 'lead',
    block: { cause, text },
  });
}

export function backToWorker({ spec }: Task): BoardEvent {
  return { type: 'moved', actor: 'reviewer', task: spec.id, to: 'EXECUTE', next: 'worker' };
}

export function sendBack(task: Task, kind: Message['kind'], text: string): Action {
  return commit({ type: 'message', actor: 'reviewer', task: task.spec.id, kind, text }, backToWorker(task));
}

/** What the lead may do about a task. */
export function leadOptions(task: Task, { spec: run }: Run): Action[] {
  const { spec, state, block: blocked, nextActor } = task;
  if (nextActor !== 'lead' || hasPassed(task)) return [offer(['revise'], spec.id)];
  if (state === 'PLAN_CHANGE') return [awaitLead(run.isolated ? ['answer', 'plan'] : ['answer'], spec.id)];
  if (blocked?.cause === 'question' || blocked?.cause === 'scope_violation') {
    return [awaitLead(blocked.cause === 'question' ? ['answer'] : ['answer', 'approve'], spec.id)];
  }
  // Where the hand-off still stands, the lead can overrule what stopped it.
  return [awaitLead(blocked?.from === 'REVIEW' ? ['answer', 'approve', 'resume'] : ['answer', 'resume'], spec.id)];
}

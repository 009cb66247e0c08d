import { abortFailure, type Failure, FailureError, unexpected } from '../../base/failure';
import type { Redact } from '../../base/redact';
import type { Step } from '../../board/events';
import type { Task } from '../../board/run';
import { writes } from '../../board/spec';
import { StoreError } from '../../store/database';
import { timeCapText } from '../../workflows/caps';
import { commit } from './commit';
import type { RunStep, StepContext, StepResult, TaskStep } from './context';
import { land } from './land';
import { merge } from './merge';
import { publish } from './publish';
import { repair } from './repair';
import { review } from './review';
import { snapshot } from './snapshot';
import { verify } from './verify';
import { verifyAll } from './verify-all';
import { withdraw } from './withdraw';
import { work } from './work';

const STEPS: Record<Step, TaskStep | RunStep> = {
  work,
  repair,
  verify,
  review,
  merge,
  snapshot,
  withdraw,
  verify_all: verifyAll,
  commit,
  land,
  publish,
};

/** Only a writing turn cannot simply be repeated. */
export function interrupted(step: Step, task: Task | undefined): StepResult {
  if (step !== 'work' || !task || !writes(task.spec)) return { abandoned: true };
  return {
    failure: { kind: 'interrupted', message: 'The turn was interrupted. What it had written is in changed_files.' },
  };
}

/** What is left of a step that the lead's correction has overtaken: its measurements, and a failure of its own. */
export function steered(result: StepResult): StepResult {
  const { failure, turn, hadBegun } = result;
  const stands = failure && failure.kind !== 'interrupted' && failure.kind !== 'malformed';
  if (stands) return { ...result, writes: [] };
  const hadEnded = turn !== undefined && !turn.failure;
  return {
    ...result,
    writes: [],
    failure: undefined,
    abandoned: undefined,
    wasSteered: true,
    hadBegun: hadBegun || hadEnded,
  };
}

/** Takes one step. Whatever goes wrong in it is a result, except that the store cannot be written. */
export async function performStep(step: Step, context: StepContext, task: Task | undefined): Promise<StepResult> {
  let result: StepResult;
  try {
    if (context.signal.aborted) throw new FailureError(abortFailure(context.signal));
    result = await STEPS[step](context, task as Task);
  } catch (error) {
    if (error instanceof StoreError) throw error;
    result = { failure: failureOf(error, context.redact) };
  }
  // A team's step that was stopped can be taken up again. A call just ends.
  if (!result.failure || !context.signal.aborted || context.call) return result;
  if (abortFailure(context.signal).kind === 'cancelled') {
    return { ...result, failure: undefined, ...interrupted(step, task) };
  }
  return { ...result, failure: { kind: 'cap', message: timeCapText(context.run.caps?.minutes ?? 0) } };
}

function failureOf(error: unknown, redact: Redact): Failure {
  const failure: Failure = error instanceof FailureError ? error.failure : unexpected(error);
  return { ...failure, message: redact(failure.message) };
}

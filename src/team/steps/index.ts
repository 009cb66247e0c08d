import { abortFailure, FailureError } from '../../base/failure';
import type { Step } from '../../board/events';
import type { Task } from '../../board/run';
import { writes } from '../../board/spec';
import { StoreError } from '../../store/database';
import { timeCapText } from '../../workflows/caps';
import { review, verify } from './check';
import type { RunStep, StepContext, StepResult, TaskStep } from './context';
import { land, merge, snapshot, verifyAll } from './integrate';
import { repair, work } from './work';

const STEPS: Record<Step, TaskStep | RunStep> = {
  work,
  repair,
  verify,
  review,
  merge,
  snapshot,
  verify_all: verifyAll,
  land,
};

/** Only a writing turn cannot simply be repeated. */
export function interrupted(step: Step, task: Task | undefined): StepResult {
  if (step !== 'work' || !task || !writes(task.spec)) return { abandoned: true };
  return {
    failure: { kind: 'interrupted', message: 'The turn was interrupted. What it had written is in changed_files.' },
  };
}

/** Takes one step. Whatever goes wrong in it is a result, except that the store cannot be written. */
export async function performStep(step: Step, context: StepContext, task: Task | undefined): Promise<StepResult> {
  let result: StepResult;
  try {
    result = await STEPS[step](context, task as Task);
  } catch (error) {
    if (error instanceof StoreError) throw error;
    const kind = error instanceof FailureError ? error.failure.kind : 'unexpected_exception';
    result = { failure: { kind, message: context.redact((error as Error)?.message ?? String(error)) } };
  }
  if (!result.failure || !context.signal.aborted) return result;
  if (abortFailure(context.signal).kind === 'cancelled')
    return { ...result, failure: undefined, ...interrupted(step, task) };
  return { ...result, failure: { kind: 'cap', message: timeCapText(context.run.caps?.minutes ?? 0) } };
}

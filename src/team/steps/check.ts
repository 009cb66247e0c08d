import { FailureError } from '../../base/failure';
import { withTimeLimit } from '../../base/timers';
import type { VerifyResult } from '../../board/evidence';
import { writes } from '../../board/spec';
import { usersWorkspace } from '../../delegate/measure';
import {
  inconclusive,
  isEmptyPatch,
  judgeReview,
  leftOutWarning,
  patchBetween,
  reviewPrompt,
} from '../../delegate/review';
import { checkVerify, runVerify } from '../../delegate/verify';
import { reviewBrief } from '../prompts';
import { type StepContext, type TaskStep, warningEvents } from './context';
import { placeOf } from './place';
import { askRole, turnResult } from './work';

/** A check that hangs fails, so the worker hears of it, instead of using up the run's hours. */
const VERIFY_LIMIT_MS = 1_800_000;

export async function runCheck(
  context: StepContext,
  command: string,
  cwd: string,
  rounds: number,
): Promise<VerifyResult> {
  const refusal = checkVerify(command, context.config);
  if (refusal) throw new FailureError(refusal);
  const result = await withTimeLimit(VERIFY_LIMIT_MS, context.signal, (signal) =>
    runVerify(command, cwd, rounds, { ...context, signal }),
  );
  context.signal.throwIfAborted();
  return result;
}

export const verify: TaskStep = async (context, task) => {
  const { cwd } = await placeOf(context, task);
  const result = await runCheck(context, task.spec.verify ?? '', cwd, task.fixTurns);
  // So that the check's own files do not count as drift at approval.
  const isChecked = result.passed && task.span && !context.run.spec.isolated;
  const tree = isChecked ? (await (await usersWorkspace(cwd)).snapshot()).tree : undefined;
  return { facts: [{ type: 'verified', actor: 'system', task: task.spec.id, result, tree }] };
};

export const review: TaskStep = async (context, task) => {
  const { run } = context;
  const { spec, span } = task;
  const from = { type: 'verdict', actor: 'reviewer', task: spec.id } as const;
  const { cwd, workspace } = await placeOf(context, task);
  const patch = span && (await patchBetween((workspace ?? (await usersWorkspace(cwd))).git, span.before, span.after));
  if (patch && isEmptyPatch(patch)) {
    return {
      writes: [
        {
          ...from,
          ...inconclusive('The worker says it is done, but it changed nothing, so there is nothing to review.'),
        },
      ],
    };
  }
  // Outside git there is no diff, and the hand-off's files are all that there is to go by.
  const unmeasured = (writes(spec) ? (task.handoff?.files ?? []) : []).map((path) => ({
    path,
    reason: 'not measured',
  }));
  const prompt = (): string =>
    reviewPrompt(run.spec.lang, reviewBrief(run, task), patch ?? { files: [], leftOut: unmeasured });
  const outcome = await askRole(context, task, { role: 'reviewer', cwd, canWrite: false, prompt });
  const result = turnResult(outcome, spec.reviewer ?? '', task);
  if (result.failure) return result;
  result.facts?.push(...warningEvents(patch ? leftOutWarning(patch) : [], spec.id));
  return {
    ...result,
    writes: [{ ...from, ...judgeReview(outcome, !writes(spec) || Boolean(patch?.files.length)).review }],
  };
};

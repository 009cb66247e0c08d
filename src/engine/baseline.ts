// Once a `verify` has failed: did it fail before the work, too?

import { abortFailure, FailureError } from '../base/failure';
import type { Diagnosis, Span, Symptom, VerifyResult } from '../board/evidence';
import { StoreError } from '../store/database';
import { listLacking } from '../workspace/isolated/equip';
import { cwdIn } from './places';
import type { StepContext } from './steps/context';
import { symptomOf } from './symptom';
import { inTrialFolder } from './trial-folder';
import { placeForVerify, runVerify } from './verify-command';

export interface FailedVerify {
  command: string;
  result: VerifyResult;
  /** Where it ran. */
  root: string;
  /** The work that it judged. Absent where that was not measured. */
  span?: Pick<Span, 'before' | 'after'>;
  /** A name for the folder in which it is tried, which no other step uses meanwhile. */
  name: string;
}

type Baseline = Pick<Diagnosis, 'before' | 'lacking'>;

/** The result with `failed_before`, and what else is known. `known` spares measuring the same tree again. */
export async function diagnose(
  context: StepContext,
  failed: FailedVerify,
  known?: Baseline,
): Promise<{ result: VerifyResult; diagnosis: Diagnosis }> {
  const symptom = symptomOf(failed.result, [failed.root]);
  const { before, lacking } = known ?? (await measureBaseline(context, failed, symptom));
  const failed_before = typeof before === 'object' || undefined;
  return { result: { ...failed.result, failed_before }, diagnosis: { ...symptom, before, lacking } };
}

async function measureBaseline(context: StepContext, failed: FailedVerify, symptom: Symptom): Promise<Baseline> {
  const { span } = failed;
  if (!span || context.signal.aborted) return {};
  try {
    const baseline = await tryOn(context, failed, span.before);
    const { before } = baseline;
    if (context.run.spec.isolated || before === 'passed' || before.signature === symptom.signature) return baseline;
    // The user's tree has ignored files that a folder lacks, so a folder counts only if the work fails alike in it.
    const control = (await tryOn(context, failed, span.after)).before;
    return control !== 'passed' && control.signature === symptom.signature ? baseline : {};
  } catch (error) {
    if (error instanceof StoreError || !(error instanceof FailureError || (error as NodeJS.ErrnoException).code))
      throw error;
    return {};
  }
}

async function tryOn(context: StepContext, { command, name }: FailedVerify, tree: string): Promise<Required<Baseline>> {
  const { run, signal } = context;
  // What is said of this folder is not about the work.
  const quiet = { ...context, warn: (): void => {} };
  return inTrialFolder(quiet, { tree, name: `before-${name}`, commands: [command] }, async (folder) => {
    const place = placeForVerify(run, command, { cwd: cwdIn(folder.path, run), folder });
    const result = await runVerify(quiet, command, place);
    if (signal.aborted) throw new FailureError(abortFailure(signal));
    const lacking = result.passed ? [] : await listLacking(folder);
    return { before: result.passed ? ('passed' as const) : symptomOf(result, [folder.path]), lacking };
  });
}

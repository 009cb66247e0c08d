// The run as a whole, on its way from the last task's pass to the landing.

import type { EventOf } from './events';
import type { Run } from './run';

/** A failure takes the approval back, unless that was given in spite of it. */
export function applyRunVerify(run: Run, { result }: EventOf<'verified'>): void {
  run.verify = result;
  if (!run.approval) return;
  run.hasDrifted = true;
  if (!result.passed && !run.approval.force) run.approval = undefined;
}

export function applyIntegration(run: Run, event: EventOf<'integrated'>): void {
  const { task, base, head, changedFiles, neighbours } = event;
  run.neighbours ??= neighbours;
  if (head !== run.integration?.head) run.verify = undefined;
  run.integration = { base, head, changedFiles };
  if (run.approval) run.approval.rebases++;
  if (task !== undefined) run.hasDrifted = false;
}

/** The user may have mended their tree since `verify` failed on it. Their own tree's result is never reused. */
export function applyApproval(run: Run, { force, tree, land, text }: EventOf<'approved'>): void {
  run.approval = { force, tree, land, text, rebases: 0 };
  run.commit = undefined;
  run.failure = undefined;
  const hasFailed = run.verify?.passed === false;
  if (hasFailed ? !force : !run.spec.isolated) run.verify = undefined;
}

/** The lead has reopened work, so nothing that was found or decided about the whole still stands. */
export function reopen(run: Run): void {
  run.failure = undefined;
  run.approval = undefined;
  if (!run.spec.isolated) run.verify = undefined;
}

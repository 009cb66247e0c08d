import { abortFailure } from '../../base/failure';
import { fixRoundsOf } from '../../board/run';
import { usersWorkspace } from '../measure';
import { placeOf } from '../places';
import { runVerify } from '../verify-command';
import type { TaskStep } from './context';

export const verify: TaskStep = async (context, task) => {
  const { run, call, signal } = context;
  const { cwd } = await placeOf(context, task);
  const result = await runVerify(context, call?.verify ?? task.spec.verify ?? '', cwd, fixRoundsOf(task));
  const verified = { type: 'verified', actor: 'system', task: task.spec.id, result } as const;
  // A team runs a stopped command again. A call cannot, so it shows how far the command got.
  if (signal.aborted && !result.passed) return { failure: abortFailure(signal), facts: call ? [verified] : [] };
  // So that the command's own files do not count as drift at approval.
  const awaitsApproval = result.passed && task.span && !run.spec.isolated && !call;
  const tree = awaitsApproval ? (await (await usersWorkspace(cwd)).snapshot()).tree : undefined;
  return { facts: [{ ...verified, tree }] };
};

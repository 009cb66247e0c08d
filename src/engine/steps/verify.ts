import { abortFailure } from '../../base/failure';
import type { BoardEvent } from '../../board/events';
import type { VerifyResult } from '../../board/evidence';
import { fixRoundsOf } from '../../board/run';
import { absorbEdits, asOurs } from '../measure/folder';
import { placeOf } from '../places';
import { checkoutWarnings, runVerify, verifyInUsersTree } from '../verify-command';
import type { TaskStep } from './context';

export const verify: TaskStep = async (context, task) => {
  const { run, call, signal } = context;
  const { cwd, folder } = await placeOf(context, task);
  const command = call?.verify ?? task.spec.verify ?? '';
  const runIt = (): Promise<VerifyResult> => runVerify(context, command, cwd, fixRoundsOf(task));
  const facts: BoardEvent[] = [];
  let found: { result: VerifyResult; tree?: string };
  if (folder) {
    const { state } = await absorbEdits(context, task, folder);
    found = { result: await runIt() };
    facts.push(await asOurs(run, task, folder, state.leftovers), ...checkoutWarnings(run, [command]));
  } else {
    // Nobody approves a call, or research, so their results need no tree.
    found = call || !task.span ? { result: await runIt() } : await verifyInUsersTree(run, runIt);
  }

  const verified: BoardEvent = {
    type: 'verified',
    actor: 'system',
    task: task.spec.id,
    result: found.result,
    tree: found.tree,
  };
  // A team runs a stopped command again. A call cannot, so it shows how far the command got.
  if (signal.aborted && !found.result.passed)
    return { failure: abortFailure(signal), facts: call ? [verified] : facts };
  return { facts: [...facts, verified] };
};

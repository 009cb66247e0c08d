import { abortFailure } from '../../base/failure';
import type { BoardEvent, EventOf } from '../../board/events';
import type { VerifyResult } from '../../board/evidence';
import { fixRoundsOf, unseenRounds } from '../../board/run';
import { diagnose } from '../baseline';
import { absorbEdits, asOurs } from '../measure/folder';
import { slugOf } from '../places';
import { placeOf } from '../task-place';
import { placeForVerify, runVerify, verifyInUsersTree } from '../verify-command';
import type { TaskStep } from './context';

export const verify: TaskStep = async (context, task) => {
  const { run, call, signal, project } = context;
  const place = await placeOf(context, task);
  const { folder } = place;
  const command = call?.verify ?? task.spec.verify ?? '';
  const runIt = async (): Promise<{ result: VerifyResult }> => ({
    result: await runVerify(context, command, placeForVerify(run, command, place), fixRoundsOf(task)),
  });
  let found: Pick<EventOf<'verified'>, 'result' | 'tree' | 'diagnosis'>;
  if (folder) {
    const { state } = await absorbEdits(context, task, folder);
    found = await runIt();
    context.commit(await asOurs(run, task, folder, state.leftovers));
  } else {
    // Nobody approves a call, or research, so their results need no tree.
    found = call || !task.span ? await runIt() : await verifyInUsersTree(run, runIt);
  }

  if (!found.result.passed) {
    // Once the lead has stepped in, the user may have mended the project.
    const known = task.round.reachedLead
      ? undefined
      : unseenRounds(task).findLast(({ diagnosis }) => diagnosis)?.diagnosis;
    const failed = {
      command,
      result: found.result,
      root: folder?.path ?? project.root,
      span: task.span && { ...task.span, before: task.folder.madeFrom ?? task.span.before },
      name: slugOf(task.spec.id),
    };
    found = { ...found, ...(await diagnose(context, failed, known)) };
  }
  const { result, tree, diagnosis } = found;
  const verified: BoardEvent = { type: 'verified', actor: 'system', task: task.spec.id, result, tree, diagnosis };
  // A team runs a stopped command again. A call cannot, so it shows how far the command got.
  if (signal.aborted && !result.passed) return { failure: abortFailure(signal), facts: call ? [verified] : [] };
  return { facts: [verified] };
};

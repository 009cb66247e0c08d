import { findAgent } from '../../agents/registry';
import { orThrow } from '../../base/failure';
import type { Task } from '../../board/run';
import { writes } from '../../board/spec';
import { endOfCallTurn, readEnding, storedAnswer } from '../answers';
import { watchCheckout } from '../measure/checkout';
import { absorbEdits, measureInFolder } from '../measure/folder';
import { measureInUsersTree, type TakeTurn } from '../measure/users-tree';
import { unknownChanges } from '../prompts/changes';
import { callPrompt, workerPrompt } from '../prompts/task';
import { askRole } from '../roles';
import { placeOf } from '../task-place';
import type { StepContext, StepTurn, TaskStep } from './context';

/** The worker's turn, which is measured if it may write. */
export const work: TaskStep = async (context, task) => {
  const { run, call } = context;
  const step = await takeMeasuredTurn(context, task);
  const { answer } = step.turn;
  if (step.failure) return { ...step, ...storedAnswer(run, task, answer) };
  const ending = call ? { answer, writes: [endOfCallTurn(task)] } : readEnding(run, task, answer);
  return { ...step, ...ending, ...storedAnswer(run, task, ending.answer ?? '') };
};

async function takeMeasuredTurn(context: StepContext, task: Task): Promise<StepTurn> {
  const { run, call } = context;
  const place = await placeOf(context, task);
  const canWrite = writes(task.spec);
  // The prompt is made last, once the files have been looked at.
  const takeTurn: TakeTurn = async (watched) => {
    const prompt = call
      ? callPrompt(run, task, call.request.prompt)
      : workerPrompt(run, task, await unknownChanges(run, task));
    return askRole(watched, task, { role: 'worker', place, canWrite, prompt });
  };
  if (!canWrite) return takeTurn(context);
  if (!place.folder) return measureInUsersTree(context, task, takeTurn);
  if (task.round.number > 1) await absorbEdits(context, task, place.folder);
  const isConfined = orThrow(findAgent(context.config, task.spec.agent)).confinesShell;
  const takeWatchedTurn: TakeTurn = (given) => watchCheckout(given, task, takeTurn);
  return measureInFolder(context, task, place.folder, isConfined ? takeTurn : takeWatchedTurn);
}

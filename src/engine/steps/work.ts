import type { Task } from '../../board/run';
import { writes } from '../../board/spec';
import { endOfCallTurn, readEnding, storedAnswer } from '../answers';
import { measureInFolder } from '../measure/folder';
import { measureInUsersTree, type TakeTurn } from '../measure/users-tree';
import { placeOf } from '../places';
import { callPrompt, workerPrompt } from '../prompts/task';
import { askRole } from '../roles';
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
  const { cwd, folder } = await placeOf(context, task);
  const canWrite = writes(task.spec);
  const prompt = (): string => (call ? callPrompt(run, task, call.request.prompt) : workerPrompt(run, task));
  const takeTurn: TakeTurn = (watched) => askRole(watched, task, { role: 'worker', cwd, canWrite, prompt });
  if (!canWrite) return takeTurn(context);
  return folder ? measureInFolder(context, task, folder, takeTurn) : measureInUsersTree(context, task, takeTurn);
}

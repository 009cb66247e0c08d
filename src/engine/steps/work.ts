import { findAgent } from '../../agents/registry';
import { orThrow } from '../../base/failure';
import type { Run, Task } from '../../board/run';
import { writes } from '../../board/spec';
import { boundedPatch } from '../../workspace/patch';
import { endOfCallTurn, readEnding, storedAnswer } from '../answers';
import { watchCheckout } from '../measure/checkout';
import { measureInFolder } from '../measure/folder';
import { measureInUsersTree, type TakeTurn, usersWorkspace } from '../measure/users-tree';
import { callPrompt, workerPrompt } from '../prompts/task';
import { askRole } from '../roles';
import { placeOf } from '../task-place';
import type { StepContext, StepTurn, TaskStep } from './context';

/** Small, since the last session may have overflowed. The worker can read the rest. */
const SO_FAR_LIMITS = { maxChars: 30_000, maxFileChars: 10_000, maxFiles: 100 };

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
  const prompt = call
    ? callPrompt(run, task, call.request.prompt)
    : workerPrompt(run, task, await diffSoFar(run, task));
  const takeTurn: TakeTurn = (watched) => askRole(watched, task, { role: 'worker', place, canWrite, prompt });
  if (!canWrite) return takeTurn(context);
  if (!place.folder) return measureInUsersTree(context, task, takeTurn);
  const isConfined = orThrow(findAgent(context.config, task.spec.agent)).confinesShell;
  const takeWatchedTurn: TakeTurn = (given) => watchCheckout(given, task, takeTurn);
  return measureInFolder(context, task, place.folder, isConfined ? takeTurn : takeWatchedTurn);
}

/** For a session that is new to a task which has been worked on. */
async function diffSoFar({ spec }: Run, { briefing, span }: Task): Promise<string> {
  if (briefing.hasTask || !span || span.before === span.after) return '';
  const { git } = await usersWorkspace(spec.cwd);
  const { files } = await boundedPatch(git, { from: span.before, to: span.after }, SO_FAR_LIMITS);
  return files.map(({ text }) => text).join('');
}

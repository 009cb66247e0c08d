import { readEnding } from '../answers';
import { placeOf } from '../places';
import { repairPrompt } from '../prompts/task';
import { askRole } from '../roles';
import type { TaskStep } from './context';

/** One more turn, read-only, for nothing but the block that was missing. */
export const repair: TaskStep = async (context, task) => {
  const { run } = context;
  const { cwd } = await placeOf(context, task);
  const prompt = (): string => repairPrompt(run, task);
  const step = await askRole(context, task, { role: 'worker', cwd, canWrite: false, prompt });
  if (step.failure) return step;
  const { failure, writes } = readEnding(run, task, step.turn.answer);
  return { ...step, failure, writes };
};

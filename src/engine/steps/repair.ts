import { readEnding } from '../answers';
import { repairPrompt } from '../prompts/task';
import { askRole } from '../roles';
import { placeOf } from '../task-place';
import type { TaskStep } from './context';

/** One more turn, read-only, for nothing but the block that was missing. */
export const repair: TaskStep = async (context, task) => {
  const { run } = context;
  const place = await placeOf(context, task);
  const prompt = repairPrompt(run, task);
  const step = await askRole(context, task, { role: 'worker', place, canWrite: false, prompt });
  if (step.failure) return step;
  const { failure, writes } = readEnding(run, task, step.turn.answer);
  return { ...step, failure, writes };
};

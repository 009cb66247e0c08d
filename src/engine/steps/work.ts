import type { Span } from '../../board/evidence';
import { writes } from '../../board/spec';
import { endOfCallTurn, readEnding, storedAnswer } from '../answers';
import { measured, measurementEvents } from '../measure';
import { placeOf } from '../places';
import { callPrompt, workerPrompt } from '../prompts/task';
import { askRole } from '../roles';
import type { StepTurn, TaskStep } from './context';

/** The worker's turn, between two snapshots if it may write. */
export const work: TaskStep = async (context, task) => {
  const { run, call } = context;
  const { id, scope } = task.spec;
  const place = await placeOf(context, task);
  const canWrite = writes(task.spec);
  const prompt = (): string => (call ? callPrompt(run, task, call.request.prompt) : workerPrompt(run, task));
  const ask = (): Promise<StepTurn> => askRole(context, task, { role: 'worker', cwd: place.cwd, canWrite, prompt });
  const onBegun = (span: Span): void => context.commit({ type: 'measured', actor: 'system', task: id, span });
  const [step, measurement] = canWrite ? await measured({ ...place, onBegun }, ask) : [await ask(), undefined];

  if (measurement) {
    if (scope && !measurement.changedFiles) measurement.warnings.push('write_scope was not checked.');
    step.facts.push(...measurementEvents(measurement, id));
  }
  const { answer } = step.turn;
  if (step.failure) return { ...step, ...storedAnswer(run, task, answer) };
  const ending = call ? { answer, writes: [endOfCallTurn(task)] } : readEnding(run, task, answer);
  return { ...step, ...ending, ...storedAnswer(run, task, ending.answer ?? '') };
};

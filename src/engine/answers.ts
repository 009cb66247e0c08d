import * as z from 'zod';
import { boundedList } from '../base/bounded';
import { shorten } from '../base/text';
import { disagreementsSchema, handoffSchema, positionSchema, summarySchema } from '../board/answers';
import { type BoardEvent, MAX_STORED_CHARS } from '../board/events';
import { type Extracted, extractJson } from '../board/json-block';
import { checkPlan, MAX_TASKS, taskInputSchema } from '../board/plan';
import { hasPassed, type Run, type Task, tasksOf } from '../board/run';
import { saveRunFile } from '../store/run-files';
import { slugOf } from './places';
import type { StepResult } from './steps/context';

const plannerSchema = z.object({
  tasks: boundedList(taskInputSchema.strip(), MAX_TASKS),
  disagreements: disagreementsSchema,
});

/** Reads the block that ends a turn. `done` is never assumed: an answer without a readable one is malformed. */
export function readEnding(run: Run, task: Task, answer: string): StepResult {
  const read = readBlock(run, task, answer);
  if ('fault' in read)
    return { answer, failure: { kind: 'malformed', message: `The answer is malformed: ${read.fault}.` } };
  return { answer: read.prose, writes: [read.value] };
}

/** A direct call's turn needs no hand-off: it is done when it ends. */
export const endOfCallTurn = ({ spec }: Task): BoardEvent => ({
  type: 'moved',
  actor: 'worker',
  task: spec.id,
  to: 'REVIEW',
  next: 'reviewer',
});

/** An answer as the log keeps it. A file has the whole of a long one. */
export function storedAnswer(run: Run, { spec }: Task, answer: string): Pick<StepResult, 'answer' | 'answerFile'> {
  const isLong = answer.length > MAX_STORED_CHARS;
  const answerFile = isLong ? saveRunFile(run.id, `${slugOf(spec.id)}.md`, answer) : undefined;
  return { answer: shorten(answer, MAX_STORED_CHARS), answerFile };
}

function readBlock(run: Run, { spec }: Task, answer: string): Extracted<BoardEvent> {
  const from = { actor: 'worker', task: spec.id } as const;
  function read<T>(
    schema: z.ZodType<T>,
    toEvent: (value: T, prose: string) => BoardEvent | string,
  ): Extracted<BoardEvent> {
    const found = extractJson(answer, schema);
    if ('fault' in found) return found;
    const value = toEvent(found.value, found.prose);
    return typeof value === 'string' ? { fault: value } : { value, prose: found.prose };
  }
  switch (spec.kind) {
    case 'work':
      return read(handoffSchema, (handoff) => ({ type: 'handoff', ...from, handoff }));
    case 'debate':
      return read(positionSchema, (position) => ({ type: 'output', ...from, output: { position } }));
    case 'coordinate':
      return read(summarySchema, (summary) => ({ type: 'output', ...from, output: { summary } }));
    case 'plan':
      return read(plannerSchema, ({ tasks: inputs, disagreements }, prose) => {
        const passed = tasksOf(run, 'work').filter(hasPassed);
        const tasks = checkPlan(
          inputs,
          run.spec,
          passed.map((done) => done.spec),
        );
        if ('error' in tasks) return tasks.error;
        return { type: 'output', ...from, output: { plan: { tasks, disagreements, text: shorten(prose, 2000) } } };
      });
  }
}

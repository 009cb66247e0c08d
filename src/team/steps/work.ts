import * as z from 'zod';
import { askAgent } from '../../agents/fallback';
import type { TurnResult } from '../../agents/request';
import { boundedList } from '../../base/bounded';
import { describeFailure, FailureError, isFailure } from '../../base/failure';
import { shorten } from '../../base/text';
import { disagreementsSchema, handoffSchema, positionSchema, summarySchema } from '../../board/answers';
import type { BoardEvent } from '../../board/events';
import { MAX_STORED_CHARS } from '../../board/events';
import { type Extracted, extractJson } from '../../board/json-block';
import { checkPlan, MAX_TASKS, taskInputSchema } from '../../board/plan';
import { type Run, type Task, tasksOf } from '../../board/run';
import { writes } from '../../board/spec';
import { type Measurement, measured } from '../../delegate/measure';
import { saveRunFile } from '../../store/run-files';
import { teamTurn } from '../agents';
import { repairPrompt, workerPrompt } from '../prompts';
import { type StepContext, type StepResult, type TaskStep, warningEvents } from './context';
import { placeOf, slugOf } from './place';

const plannerSchema = z.object({
  tasks: boundedList(taskInputSchema.strip(), MAX_TASKS),
  disagreements: disagreementsSchema,
});

interface RoleTurn {
  role: 'worker' | 'reviewer';
  cwd: string;
  canWrite: boolean;
  prompt(): string;
}

/** One turn in a role's own session. A session that the CLI has lost is begun anew, with the whole brief. */
export async function askRole(context: StepContext, task: Task, turn: RoleTurn): Promise<TurnResult> {
  const { role, cwd, canWrite } = turn;
  const name = role === 'worker' ? task.spec.agent : (task.spec.reviewer ?? '');
  const sessionId = task.sessions[role];
  const found = teamTurn(name, context.config, { cwd, canWrite, sessionId, prompt: context.redact(turn.prompt()) });
  if (isFailure(found)) throw new FailureError(found);
  function remember(id: string): void {
    if (id !== (task.sessions[role] ?? ''))
      context.commit({ type: 'session', actor: 'system', task: task.spec.id, role, id });
  }
  const outcome = await askAgent(found.agent, found.request, { ...context, onSession: remember });
  if (outcome.failure?.kind === 'session_not_found' && sessionId) {
    remember('');
    return askRole(context, task, turn);
  }
  remember(outcome.sessionId ?? sessionId ?? '');
  return outcome;
}

/** What every turn's step reports. */
export function turnResult(outcome: TurnResult, agent: string, task: Task): StepResult {
  const { failure, usage, fallback, warnings } = outcome;
  return {
    agent: fallback ?? agent,
    usage,
    failure: failure && { kind: failure.kind, message: `${agent}: ${describeFailure(failure)}` },
    facts: warningEvents(warnings, task.spec.id),
  };
}

export const work: TaskStep = async (context, task) => {
  const { run } = context;
  const { id, agent } = task.spec;
  const place = await placeOf(context, task);
  const canWrite = writes(task.spec);
  const ask = () =>
    askRole(context, task, { role: 'worker', cwd: place.cwd, canWrite, prompt: () => workerPrompt(run, task) });
  const onBegun = (span: Measurement['span']): void =>
    context.commit({ type: 'measured', actor: 'system', task: id, span });
  const [outcome, measurement] = canWrite ? await measured({ ...place, onBegun }, ask) : [await ask(), undefined];

  const result = readAnswer(run, task, outcome, turnResult(outcome, agent, task));
  if (measurement) result.facts?.push(...measurementEvents(measurement, id));
  const answer = result.answer ?? '';
  const answerFile = answer.length > MAX_STORED_CHARS ? saveRunFile(run.id, `${slugOf(id)}.md`, answer) : undefined;
  return { ...result, answer: shorten(answer, MAX_STORED_CHARS), answerFile };
};

/** One more turn, read-only, for nothing but the block that was missing. */
export const repair: TaskStep = async (context, task) => {
  const { run } = context;
  const { cwd } = await placeOf(context, task);
  const outcome = await askRole(context, task, {
    role: 'worker',
    cwd,
    canWrite: false,
    prompt: () => repairPrompt(run, task),
  });
  return { ...readAnswer(run, task, outcome, turnResult(outcome, task.spec.agent, task)), answer: undefined };
};

export function measurementEvents({ span, changedFiles, warnings }: Measurement, task?: string): BoardEvent[] {
  return [{ type: 'measured', actor: 'system', task, span, changedFiles }, ...warningEvents(warnings, task)];
}

/** `done` is never assumed: an answer without a readable block is malformed. */
function readAnswer(run: Run, task: Task, { answer }: TurnResult, result: StepResult): StepResult {
  if (result.failure) return { ...result, answer };
  const read = readBlock(run, task, answer);
  if ('fault' in read)
    return { ...result, answer, failure: { kind: 'malformed', message: `The answer is malformed: ${read.fault}.` } };
  return { ...result, answer: read.prose, writes: [read.value] };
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
        const passed = tasksOf(run, 'work').filter(({ hasPassed }) => hasPassed);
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

import { refusedTurn } from '../../agents/request';
import type { BoardEvent, Review } from '../../board/events';
import type { Task } from '../../board/run';
import { writes } from '../../board/spec';
import { endOfCallTurn, storedAnswer } from '../answers';
import { absorbEdits } from '../measure/folder';
import { usersWorkspace } from '../measure/users-tree';
import { askPanel } from '../panel';
import { reviewPrompt } from '../prompts/review';
import { reviewBrief } from '../prompts/task';
import { isEmptyPatch, leftOutWarning, patchBetween, patchSince } from '../review-diff';
import { askRole } from '../roles';
import { placeOf } from '../task-place';
import { inconclusive, judgeReview } from '../verdict';
import { type StepContext, type StepResult, type TaskStep, warningEvents } from './context';

/** Has a diff judged: a task's own changes by its reviewer or, in a direct call, the user's by the call's agent. */
export const review: TaskStep = (context, task) => {
  const revision = context.run.spec.call?.review;
  return revision ? reviewRevision(context, task, revision) : reviewTask(context, task);
};

const verdictEvent = ({ spec }: Task, found: Review): BoardEvent => ({
  type: 'verdict',
  actor: 'reviewer',
  task: spec.id,
  ...found,
});

async function reviewTask(context: StepContext, task: Task): Promise<StepResult> {
  const { run } = context;
  const place = await placeOf(context, task);
  if (place.folder) await absorbEdits(context, task, place.folder);
  const { spec, round } = task;
  const span = writes(spec) ? task.span : undefined;
  const patch = span && (await patchBetween((await usersWorkspace(run.spec.cwd)).git, span.before, span.after));
  if (patch && isEmptyPatch(patch)) {
    const summary = 'The worker says it is done, but it changed nothing, so there is nothing to review.';
    return { writes: [verdictEvent(task, inconclusive(summary))] };
  }
  // Outside git there is no diff, and the hand-off's files are all that there is to go by.
  const claimed = writes(spec) ? (round.handoff?.files ?? []) : [];
  const shown = patch ?? { files: [], leftOut: claimed.map((path) => ({ path, reason: 'not measured' })) };
  const prompt = reviewPrompt(run.spec.lang, reviewBrief(run, task), shown);
  const wasShownWork = !writes(spec) || shown.files.length > 0;
  const ask = spec.reviewers ? askPanel : askReviewer;
  const { review: found, ...step } = await ask(context, task, { place, prompt, wasShownWork });
  if (step.failure) return step;
  if (patch) step.facts.push(...warningEvents(leftOutWarning(patch), spec.id));
  return { ...step, writes: [verdictEvent(task, found)] };
}

const askReviewer: typeof askPanel = async (context, task, { place, prompt, wasShownWork }) => {
  const step = await askRole(context, task, { role: 'reviewer', place, canWrite: false, prompt });
  return { ...step, review: judgeReview(step.turn, wasShownWork).review };
};

async function reviewRevision(context: StepContext, task: Task, revision: string): Promise<StepResult> {
  const { run, call, redact } = context;
  const { cwd, lang } = run.spec;
  const patch = await patchSince(revision, cwd);
  if (isEmptyPatch(patch)) {
    const answer = 'The diff is empty: there are no changes to review.';
    const turn = { ...refusedTurn(undefined), answer, sessionId: call?.request.sessionId };
    return { turn, answer, writes: [endOfCallTurn(task), verdictEvent(task, inconclusive(answer))] };
  }
  const prompt = redact(reviewPrompt(lang, call?.request.prompt ?? '', patch));
  if (task.spec.reviewers) {
    const question = { place: { cwd }, prompt, wasShownWork: patch.files.length > 0 };
    const { review: combined, turn, facts } = await askPanel(context, task, question);
    facts.push(...warningEvents(leftOutWarning(patch), task.spec.id));
    return { turn, facts, writes: [endOfCallTurn(task), verdictEvent(task, combined)] };
  }
  const step = await askRole(context, task, { role: 'worker', place: { cwd }, canWrite: false, prompt });
  const { review: found, prose } = judgeReview(step.turn, patch.files.length > 0);
  const isDoubtful = found.verdict === 'inconclusive';
  const doubt = isDoubtful && !step.failure ? [found.summary] : [];
  step.facts.push(...warningEvents([...leftOutWarning(patch), ...doubt], task.spec.id));
  const summary = isDoubtful || prose.includes(found.summary) ? '' : found.summary;
  const answer = [prose, summary].filter(Boolean).join('\n\n') || step.turn.answer;
  return {
    ...step,
    ...storedAnswer(run, task, answer),
    turn: { ...step.turn, answer },
    writes: step.failure ? [] : [endOfCallTurn(task), verdictEvent(task, found)],
  };
}

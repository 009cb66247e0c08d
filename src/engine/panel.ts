import { joinTries, refusedTurn } from '../agents/request';
import type { Review } from '../board/events';
import { combineOpinions } from '../board/findings';
import type { Task } from '../board/run';
import { askRole } from './roles';
import { type StepContext, type StepTurn, warningEvents } from './steps/context';
import type { Place } from './surroundings';
import { inconclusive, judgeReview } from './verdict';

interface Question {
  place: Place;
  prompt: string;
  wasShownWork: boolean;
}

/**
 * Has each of a task's reviewers judge alone, all at once. One that has judged this tree already is not asked again.
 * Unless somebody asks for changes, a member's failure is the step's, so that it is cured like any other.
 */
export async function askPanel(
  context: StepContext,
  task: Task,
  question: Question,
): Promise<StepTurn & { review: Review }> {
  const members = task.spec.reviewers ?? [];
  const opinionOf = (member: string): Review => {
    const opinion = task.round.opinions?.get(member);
    return opinion && opinion.tree === task.span?.after ? opinion : inconclusive('It gave no review.');
  };
  const isUndecided = (member: string): boolean => opinionOf(member).verdict === 'inconclusive';
  // None is left running when another throws.
  const asked = await Promise.allSettled(
    members.filter(isUndecided).map((member) => askMember(context, task, member, question)),
  );
  const steps = asked.map((outcome) => {
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value;
  });

  const review = combineOpinions(members.map((member) => [member, opinionOf(member)]));
  const doubts = members.filter(isUndecided).map((member) => `${member} gave no verdict. ${opinionOf(member).summary}`);
  const spent = steps.map(({ turn }) => turn).reduce(joinTries, refusedTurn(undefined));
  return {
    review,
    turn: { ...spent, failure: undefined, sessionId: undefined, answer: review.summary },
    failure: review.verdict === 'revise' ? undefined : steps.find(({ failure }) => failure)?.failure,
    facts: [
      ...steps.flatMap(({ facts }) => facts),
      ...warningEvents(review.verdict === 'revise' ? doubts : [], task.spec.id),
    ],
  };
}

async function askMember(context: StepContext, task: Task, member: string, question: Question): Promise<StepTurn> {
  const step = await askRole(context, task, { ...question, role: 'reviewer', member, canWrite: false });
  const { review } = judgeReview(step.turn, question.wasShownWork);
  context.commit({ type: 'opinion', actor: 'system', task: task.spec.id, member, ...review });
  return step;
}

// What a task's agents said, for the lead. The last round of a task often speaks only of its last fix.

import { cutMiddle, shorten } from '../base/text';
import type { Handoff } from '../board/answers';
import type { Review } from '../board/events';
import { type Task, unseenRounds } from '../board/run';

const SUMMARY_CHARS = 500;
const EARLIER_CHARS = 3000;

export const reviewSummaryOf = (review: Review | undefined): string | undefined =>
  review?.summary ? shorten(review.summary, SUMMARY_CHARS) : undefined;

/** The last hand-off, with what the earlier ones said that the lead has not read. */
export function handoffOf(task: Task): Omit<Handoff, 'question'> | undefined {
  const all = [...unseenRounds(task), task.round].flatMap(({ handoff }) => handoff ?? []);
  const last = all.at(-1);
  if (!last) return undefined;
  const gather = (part: 'completed' | 'pending' | 'decisions' | 'files'): string[] => [
    ...new Set(all.flatMap((handoff) => handoff[part])),
  ];
  const completed = gather('completed');
  const pending = gather('pending').filter((item) => last.pending.includes(item) || !completed.includes(item));
  return { status: last.status, completed, pending, decisions: gather('decisions'), files: gather('files') };
}

/** The answers before the last, oldest first. Long ones lose their middle, and the history has them whole. */
export function earlierResultsOf(task: Task): string[] | undefined {
  const answers = new Set(unseenRounds(task).flatMap(({ answer }) => answer || []));
  answers.delete(task.round.answer ?? '');
  if (answers.size === 0) return undefined;
  return [...answers].map((answer) => cutMiddle(answer, Math.floor(EARLIER_CHARS / answers.size)));
}

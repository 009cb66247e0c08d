import { shorten } from '../base/text';
import { type Run, tasksOf } from '../board/run';

const SUBJECT_CHARS = 72;
const MAX_ITEMS = 30;

/** The lead's own, or else the goal's first sentence and what the workers say that they did. */
export function commitMessage(run: Run): string {
  if (run.approval?.text) return `${run.approval.text}\n`;
  const [sentence = ''] = run.spec.goal.trim().split(/\n|[.。](?:\s|$)|。/, 1);
  const rounds = tasksOf(run, 'work').flatMap(({ pastRounds, round }) => [...pastRounds, round]);
  const done = [...new Set(rounds.flatMap(({ handoff }) => handoff?.completed ?? []))].slice(0, MAX_ITEMS);
  const body = done.map((item) => `- ${shorten(item.replace(/[\s\0]+/g, ' '), 300)}\n`).join('');
  return `${shorten(sentence, SUBJECT_CHARS) || `Run ${run.id}`}\n\n${body}`;
}

/** It has no slash, which a branch called `ccg` would stand in the way of. */
export function branchName(run: Run): string {
  const words =
    commitMessage(run)
      .split('\n', 1)[0]
      ?.toLowerCase()
      .match(/[a-z0-9]{1,20}/g) ?? [];
  return ['ccg', ...words.slice(0, 4), run.id.slice(0, 6)].join('-');
}

// What a run that is started with `after` takes over from the earlier one.
import { FailureError } from '../base/failure';
import { shorten } from '../base/text';
import { describeFindings } from '../board/findings';
import { editsOf, type Run, type Task, tasksOf } from '../board/run';
import { MAIN_TASK, type Predecessor, reviewersOf, writes } from '../board/spec';
import type { Config } from '../config/schema';
import { renderPrompt } from '../engine/prompts/templates';
import { statusOf } from './ownership';
import { findRun } from './project';
import type { StartRequest } from './requests';
import { folderOf } from './spec';

const BOUNDS = { goal: 4000, reported: 8000, findings: 30_000 };

/** The request, with what it leaves out filled in from the earlier run. */
export function followUp(given: StartRequest, config: Config): { request: StartRequest; after?: Predecessor } {
  if (!given.after) return { request: given };
  const earlier = finishedRun(given.after, folderOf(given.cd));
  const { spec } = earlier;
  const tasks = tasksOf(earlier, 'work');
  const reviews = tasks.flatMap(({ round }) =>
    round.review?.verdict === 'revise' || round.review?.findings.length ? round.review : [],
  );
  const isReview = spec.call?.review !== undefined;
  const lang = given.lang ?? (spec.mode === 'direct' ? config.team.lang : spec.lang);
  if (!given.goal && reviews.length === 0)
    throw new FailureError(`Run ${earlier.id} has no findings to fix. Give a goal.`);

  const usual = isReview ? afterReview(earlier) : afterWork(earlier, given);
  const namesReviewer = given.reviewer || given.reviewers?.length;
  const request: StartRequest = {
    ...given,
    lang,
    goal: given.goal ?? renderPrompt(lang, 'fix_findings'),
    mode: given.mode === 'serial' && given.tasks?.length && spec.isolated ? 'parallel' : given.mode,
    intent: given.intent ?? usual.intent,
    worker: given.worker || usual.worker,
    reviewers: namesReviewer ? given.reviewers : usual.reviewers,
    verify: given.verify ?? usual.verify,
    write_scope: given.write_scope ?? usual.write_scope,
  };
  const after: Predecessor = {
    run: earlier.id,
    goal: shorten(spec.goal, BOUNDS.goal),
    reported: isReview ? '' : shorten(tasksOf(earlier).map(reportOf).filter(Boolean).join('\n'), BOUNDS.reported),
    findings: shorten(reviews.map(describeFindings).join('\n'), BOUNDS.findings),
    workers: isReview ? [] : sessionsOf(tasks, request),
    // Isolated work and the user's tree are snapshotted differently, and would seem to differ.
    tree: request.mode === 'serial' ? editsOf(earlier).at(-1)?.span.after : earlier.integration?.head,
  };
  return { request, after };
}

function finishedRun(id: string, cwd: string): Run {
  const { project, run } = findRun(cwd, id);
  if (run.spec.cwd !== cwd) throw new FailureError(`Run ${id} was made in ${run.spec.cwd}. Start its follow-up there.`);
  if (run.closed) return run;
  if (statusOf(project, id) === 'running' || run.busy.steps > 0) {
    throw new FailureError(`Run ${id} is still under way. Revise it, or wait for it or cancel it first.`);
  }
  if (run.spec.isolated)
    throw new FailureError(`The work of run ${id} has not landed. Revise it, or approve or cancel it first.`);
  return run;
}

/** Who made the findings judges the fix. */
const afterReview = ({ spec: { defaults } }: Run): Partial<StartRequest> => ({
  intent: 'fix',
  reviewers: defaults.reviewers ?? [defaults.agent],
  verify: defaults.verify,
});

function afterWork(run: Run, given: StartRequest): Partial<StartRequest> {
  const { mode, defaults, projectVerify } = run.spec;
  const [task, ...others] = tasksOf(run, 'work');
  const { intent, agent, verify, scope, ...reviewing } = task && others.length === 0 ? task.spec : defaults;
  const reviewers = reviewersOf(reviewing);
  // A call has no reviewer, and research none by default, so there nobody has chosen to go without.
  const choseNone = mode !== 'direct' && (intent !== 'research' || (given.intent ?? intent) === intent);
  return {
    intent,
    worker: agent,
    reviewers: reviewers.length === 0 && choseNone ? ['none'] : reviewers,
    verify: verify === projectVerify ? undefined : verify,
    write_scope: scope,
  };
}

function reportOf({ spec, round: { handoff, answer }, output }: Task): string {
  const { completed = [], pending = [], decisions = [] } = handoff ?? {};
  const said =
    handoff && writes(spec) ? JSON.stringify({ completed, pending, decisions }) : (output?.summary?.summary ?? answer);
  return said ? `${spec.id}: ${said}` : '';
}

/** A task goes on in the session of the earlier one with its id or, where each run has one task, in that one's. */
function sessionsOf(tasks: Task[], { mode, tasks: planned }: StartRequest): Predecessor['workers'] {
  const [only, ...others] = mode === 'serial' ? [MAIN_TASK] : (planned ?? []).map(({ task_id }) => task_id);
  const heir = tasks.length === 1 && others.length === 0 ? only : undefined;
  return tasks.flatMap(({ spec, sessions: { worker: session } }) =>
    session ? { task: heir ?? spec.id, agent: spec.agent, session } : [],
  );
}

import { shorten } from '../base/text';
import type { Position } from '../board/answers';
import type { BoardEvent } from '../board/events';
import { type Run, type Task, tasksOf } from '../board/run';
import type { TaskSpec } from '../board/spec';
import { type Action, awaitLead, commit, type Workflow } from './action';
import { accept } from './execute';
import { planned, schedule } from './schedule';
import { backToWorker } from './task';

/** No role can have this name. */
const COORDINATOR = '_coordinator';

/** The history and the page have the whole. */
const SAID_CHARS = 4000;

const hasAnswered = ({ state }: Task): boolean => state === 'REVIEW';
const hasFailed = ({ state }: Task): boolean => state === 'BLOCKED';
/** A blocking objection counts only with evidence. */
const stands = ({ blocking, evidence }: Position['objections'][number]): boolean => blocking && evidence !== '';

const readOnly = (id: string, kind: TaskSpec['kind'], goal: string, agent: string): TaskSpec => ({
  id,
  kind,
  goal,
  agent,
  intent: 'research',
  dependsOn: [],
});

/** Rounds of debate, and then a coordinator's summary. One debater's failure does not stop the others. */
export const arena: Workflow = (run) => {
  const tasks = tasksOf(run);
  if (tasks.length === 0) {
    return [
      commit(planned((run.spec.roles ?? []).map(({ name, brief, agent }) => readOnly(name, 'debate', brief, agent)))),
    ];
  }
  if (run.approval) return [accept()];
  const resume = (stuck: Task[]): Action[] => stuck.map(({ spec }) => awaitLead(['resume'], spec.id));
  const capped = tasks.filter(({ block }) => block?.cause === 'cap');
  if (capped.length > 0 || !tasks.every((task) => hasAnswered(task) || hasFailed(task))) {
    return [...schedule(run, tasks, tasks.length), ...resume(capped)];
  }
  if (run.tasks.has(COORDINATOR)) {
    const unseen = tasks.filter(({ nextActor }) => nextActor !== 'lead');
    const presented = unseen.map(({ spec }): BoardEvent => ({ type: 'presented', actor: 'reviewer', task: spec.id }));
    return [presented.length > 0 ? commit(...presented) : awaitLead(['approve'])];
  }
  return tasks.some(hasAnswered) ? [commit(...closeRound(run, tasks.filter(hasAnswered)))] : resume(tasks);
};

function closeRound(run: Run, answered: Task[]): BoardEvent[] {
  const entries = answered.flatMap(({ spec, output }) =>
    output?.position ? [[spec.id, output.position] as const] : [],
  );
  const isAgreed = entries.every(([, { agrees, objections }]) => agrees && !objections.some(stands));
  const isLast = isAgreed || answered.length < 2 || run.debate.length + 1 >= (run.spec.rounds ?? 1);
  const coordinator = readOnly(COORDINATOR, 'coordinate', '', answered[0]?.spec.agent ?? run.spec.defaults.agent);
  return [
    { type: 'round_closed', actor: 'reviewer', positions: Object.fromEntries(entries) },
    ...(isLast ? [planned([coordinator])] : answered.map(backToWorker)),
  ];
}

/** Who answered, and whether they agree, is counted here. The coordinator supplies only the words. */
export function arenaReport(run: Run) {
  const debaters = tasksOf(run, 'debate');
  const coordinator = run.tasks.get(COORDINATOR);
  const isReady = coordinator ? hasAnswered(coordinator) || hasFailed(coordinator) : debaters.every(hasFailed);
  if (!isReady) return undefined;

  const answered = debaters.filter(hasAnswered);
  const failed = debaters.filter(hasFailed);
  // What a debater proved before it failed still stands.
  const objections = debaters.flatMap(({ spec, output }) =>
    (output?.position?.objections ?? []).map((o) => ({ role: spec.id, ...o })),
  );
  const open = objections.filter(stands).map(({ role, claim, evidence }) => ({ role, claim, evidence }));
  const dissent = answered.filter(({ output }) => !output?.position?.agrees);
  const said = ({ spec, output }: Task): string =>
    `${spec.id}: ${shorten(output?.position?.position ?? '', SAID_CHARS)}`;
  const summary = coordinator?.output?.summary;
  return {
    answered: answered.map(({ spec }) => spec.id),
    failed: failed.map(({ spec }) => spec.id),
    consensus: failed.length === 0 && open.length === 0 && dissent.length * 2 < answered.length,
    summary: summary?.summary ?? answered.map(said).join('\n'),
    minority: summary?.minority.length ? summary.minority : dissent.map(said),
    open_objections: open,
    concerns: objections.filter((objection) => !stands(objection)).map(({ role, claim }) => ({ role, claim })),
    rounds: run.debate.length,
  };
}

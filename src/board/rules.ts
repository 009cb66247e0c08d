import type { Actor, BoardEvent, State } from './events';
import type { Run, Task } from './run';
import { hasPassed } from './run';
import { writes } from './spec';

type Side = 'lead' | 'worker';
const BOTH: Side[] = ['lead', 'worker'];

/** The state machine: where each state leads, and who may write on the board, hand off a step, or edit files. */
const RULES: Record<State, { to: State[]; board: Side[]; step: Side[]; workspace: Side[] }> = {
  PLAN: { to: ['EXECUTE', 'BLOCKED'], board: BOTH, step: BOTH, workspace: [] },
  EXECUTE: { to: ['REVIEW', 'BLOCKED', 'PLAN_CHANGE'], board: ['lead'], step: ['worker'], workspace: ['worker'] },
  REVIEW: { to: ['PLAN', 'EXECUTE', 'BLOCKED'], board: ['lead'], step: [], workspace: [] },
  BLOCKED: { to: ['PLAN'], board: BOTH, step: [], workspace: [] },
  PLAN_CHANGE: { to: ['PLAN', 'EXECUTE'], board: BOTH, step: [], workspace: [] },
};

export const HANDOFF_STATES = { done: 'REVIEW', blocked: 'BLOCKED', plan_change: 'PLAN_CHANGE' } as const;

const LEADS_OWN = new Set<BoardEvent['type']>([
  'run_started',
  'lead_planned',
  'waived',
  'approved',
  'renewed',
  'undone',
]);
const BOOKKEEPING = new Set<BoardEvent['type']>([
  'step_finished',
  'spent',
  'opinion',
  'committed',
  'publishing',
  'retried',
  'escalated',
  'session',
  'measured',
  'verified',
  'worktree',
  'integrated',
  'conflicted',
  'slept',
  'warning',
]);
const ABOUT_A_TASK = new Set<BoardEvent['type']>([
  'moved',
  'handoff',
  'output',
  'verdict',
  'waived',
  'passed',
  'presented',
]);

/** A reviewer acts for the lead. */
const isAmong = (actor: Actor, sides: Side[]): boolean =>
  actor !== 'system' && sides.includes(actor === 'worker' ? 'worker' : 'lead');

export const whoseTurn = ({ spec, state, nextActor }: Task): string =>
  `Task ${spec.id} is in ${state}, and it is the ${nextActor}'s turn`;

/** Why this event may not be added to the run, or undefined when it may. */
export function refusalOf(run: Run, event: BoardEvent): string | undefined {
  const { type, actor } = event;
  const task = event.task === undefined ? undefined : run.tasks.get(event.task);
  if (!task && (event.task !== undefined || ABOUT_A_TASK.has(type))) return `There is no task ${event.task}.`;
  if (BOOKKEEPING.has(type)) return actor === 'system' ? undefined : 'Only measurements go in the books.';
  if (run.closed && type !== 'undone') return `The run is ${run.closed}.`;
  if (LEADS_OWN.has(type) && actor !== 'lead') return 'Only the lead may do that.';
  if (type === 'step_started' && (task ?? run).step) return 'A step is already under way.';
  if (task) return taskRefusal(task, event);
  if (type === 'run_started') return 'The run has started already.';
  if (type === 'tasks_planned') {
    const touched = [...event.tasks.map(({ id }) => id), ...event.dropped].flatMap((id) => run.tasks.get(id) ?? []);
    const busy = touched.find((task) => task.step || hasPassed(task));
    if (busy) return `${whoseTurn(busy)}, so a plan cannot replace it.`;
  }
  return actor === 'worker' ? 'A worker may write only about its own task.' : undefined;
}

function taskRefusal(task: Task, event: BoardEvent): string | undefined {
  const rules = RULES[task.state];
  const { actor } = event;
  const unless = (isAllowed: boolean, what: string): string | undefined =>
    isAllowed ? undefined : `${whoseTurn(task)}: the ${actor} may not ${what}.`;
  const move = (to: State): string | undefined =>
    unless(actor === task.nextActor && !task.step, 'move it now') ??
    unless(rules.to.includes(to), `move it to ${to}, only to ${rules.to.join(' or ')}`);

  switch (event.type) {
    case 'moved':
      return (
        move(event.to) ?? unless(event.next === 'lead' || !/BLOCKED|CHANGE/.test(event.to), 'keep it from the lead')
      );
    case 'handoff':
    case 'output':
      return (
        unless(isAmong(actor, rules.step), 'hand off') ??
        move(event.type === 'handoff' ? HANDOFF_STATES[event.handoff.status] : 'REVIEW')
      );
    case 'step_started': {
      const edits = event.step === 'work' && writes(task.spec);
      return (
        unless(actor === task.nextActor, 'start a step') ??
        unless(!edits || isAmong(actor, rules.workspace), 'edit files')
      );
    }
    case 'passed':
    case 'presented':
      return unless(task.state === 'REVIEW' && actor === task.nextActor && actor !== 'worker', 'pass it');
    case 'verdict':
      return unless(task.state === 'REVIEW' && isAmong(actor, rules.board), 'give a verdict');
    case 'message':
    case 'waived':
      return unless(isAmong(actor, rules.board), 'write on the board');
    default:
      return 'That is not about one task.';
  }
}

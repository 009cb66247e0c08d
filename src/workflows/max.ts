import type { Plan } from '../board/events';
import { toTaskInput } from '../board/plan';
import { hasPassed, type Run, tasksOf } from '../board/run';
import type { TaskSpec } from '../board/spec';
import { type Action, awaitLead, commit, offer, type Workflow } from './action';
import { execute } from './execute';
import { planned, schedule } from './schedule';
import { leadOptions } from './task';

/** No task of the lead's can have this id. */
const PLANNER = '_planner';

/** Two independent plans, the lead's and a planner's, and then the agreed one, a task at a time. */
export const max: Workflow = (run) => {
  const { goal, defaults, plan } = run.spec;
  const planner = run.tasks.get(PLANNER);
  if (!planner) {
    const agent = defaults.reviewer ?? defaults.agent;
    const spec: TaskSpec = { id: PLANNER, kind: 'plan', goal, intent: 'research', agent, dependsOn: [] };
    const events = [planned([spec])];
    if (plan) events.push({ type: 'lead_planned', actor: 'lead', plan: { tasks: plan, text: '', disagreements: [] } });
    return [commit(...events)];
  }

  // The first turn is the draft, and each further one answers the lead.
  const turns = planner.round.number - planner.pastRounds.filter(({ wasRetried }) => wasRetried).length;
  const objections: Action[] = turns <= (run.caps?.reviewRounds ?? 0) ? [offer(['revise'], PLANNER)] : [];
  if (hasPassed(planner)) {
    const isReopened = tasksOf(run, 'work').some(({ state }) => state === 'PLAN_CHANGE');
    return isReopened ? [...execute(run, 0), ...objections] : execute(run, 1);
  }
  const drafting = schedule(run, [planner], 1);
  if (!run.leadPlan) return [...drafting, awaitLead(['plan'])];
  if (planner.state === 'BLOCKED') return [...leadOptions(planner, run), offer(['approve'], PLANNER)];
  if (planner.state !== 'REVIEW') return drafting;
  if (planner.nextActor !== 'lead') return [commit({ type: 'presented', actor: 'reviewer', task: PLANNER })];
  return [awaitLead(['approve'], PLANNER), ...objections];
};

/** Both plans and their differences. Nothing until both are in, so that neither can colour the other. */
export function bothPlans(run: Run): ReturnType<typeof comparePlans> | undefined {
  const theirs = run.tasks.get(PLANNER)?.output?.plan;
  return run.leadPlan && theirs && comparePlans(run, run.leadPlan, theirs);
}

/** Once a plan is agreed, the lead need not read the two again. */
export const maxReport = (run: Run): object | undefined =>
  run.tasks.get(PLANNER)?.standing === 'passed' ? undefined : bothPlans(run);

function comparePlans({ spec }: Run, ours: Plan, theirs: Plan) {
  const [lead, planner] = [ours, theirs].map(({ tasks }) => tasks.map((task) => toTaskInput(task, spec)));
  const find = (tasks: typeof lead, id: string) => tasks?.find(({ task_id }) => task_id === id);
  const missingFrom = (tasks: typeof lead, other: typeof lead): string[] =>
    (other ?? []).map(({ task_id }) => task_id).filter((id) => !find(tasks, id));
  const changed = (lead ?? []).flatMap((task) => {
    const twin = find(planner, task.task_id);
    const keys = Object.keys(task) as (keyof typeof task)[];
    const fields = twin ? keys.filter((key) => String(task[key]) !== String(twin[key])) : [];
    return fields.length > 0 ? { task_id: task.task_id, fields } : [];
  });
  return {
    lead_plan: { tasks: lead ?? [], text: ours.text || undefined },
    planner_plan: { tasks: planner ?? [], text: theirs.text || undefined, disagreements: theirs.disagreements },
    differences: { only_lead: missingFrom(planner, lead), only_planner: missingFrom(lead, planner), changed },
  };
}

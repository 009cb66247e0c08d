import { spend } from './bills';
import type { BoardEvent, EventOf, LoggedEvent } from './events';
import { applyApproval, applyIntegration, applyRunVerify, reopen } from './reduce-approval';
import { applyToTask, newTask } from './reduce-task';
import type { Run, Spending, Subject, Task } from './run';
import type { RunSpec, TaskSpec } from './spec';

const MAX_WARNINGS = 100;
const AGENT_STEPS = new Set(['work', 'repair', 'review']);

const nothingSpent = (): Spending => ({
  turns: 0,
  workMs: 0,
  inputTokens: 0,
  cachedTokens: 0,
  outputTokens: 0,
  costUsd: 0,
  pricedTurns: 0,
  unpricedTurns: 0,
  bills: [],
});

export function newRun(id: string, spec: RunSpec, atMs: number): Run {
  return {
    id,
    spec,
    revision: 1,
    decidedSeq: 1,
    lastSeq: 1,
    startedAtMs: atMs,
    updatedAtMs: atMs,
    tasks: new Map(),
    notes: [],
    decisions: [],
    warnings: [],
    debate: [],
    edits: [],
    undos: [],
    caps: spec.caps,
    spent: nothingSpent(),
    allowanceFrom: nothingSpent(),
    busy: { steps: 0, sinceMs: atMs },
  };
}

/** A run from its whole log, whose first event is `run_started`. */
export function fold(id: string, [first, ...rest]: LoggedEvent[]): Run | undefined {
  if (first?.event.type !== 'run_started') return undefined;
  const run = newRun(id, first.event.spec, first.atMs);
  for (const logged of rest) apply(run, logged);
  return run;
}

/** Adds one event, in place, so that a long run costs no more for each event than a short one. It checks nothing. */
export function apply(run: Run, { seq, atMs, event }: LoggedEvent): void {
  const task = event.task === undefined ? undefined : run.tasks.get(event.task);
  if (task) applyToTask(run, task, event, atMs);
  applyToSubject(run, task ?? run, event, atMs);
  applyToRun(run, event, seq, atMs);
  (task ?? run).lastSeq = seq;
  if (event.actor === 'lead') run.decidedSeq = seq;
  run.revision = seq;
  run.updatedAtMs = atMs;
}

function applyToSubject(run: Run, subject: Subject, event: BoardEvent, atMs: number): void {
  switch (event.type) {
    case 'step_started':
      subject.step = { kind: event.step, startedAtMs: atMs, sleptMs: 0, bills: [] };
      if (run.busy.steps++ === 0) run.busy.sinceMs = atMs;
      if (AGENT_STEPS.has(event.step)) run.spent.turns++;
      break;
    case 'step_finished':
      if (subject.step) finishStep(run, event, atMs);
      if (subject.step && event.usage) spend(run.spent, subject.step, { agent: event.agent ?? '', usage: event.usage });
      subject.step = undefined;
      if (!event.abandoned) subject.failure = event.failure;
      break;
    case 'spent':
      spend(run.spent, subject.step ?? { bills: [] }, event);
      break;
    case 'measured':
      applyMeasurement(run, subject, event, atMs);
      break;
  }
}

function applyMeasurement(run: Run, subject: Subject, event: EventOf<'measured'>, atMs: number): void {
  const { span, changedFiles, edit, isLost } = event;
  subject.span = span ?? subject.span;
  subject.changedFiles = isLost ? undefined : (changedFiles ?? subject.changedFiles);
  const isInUsersTree = subject === run || !run.spec.isolated;
  if (edit) subject.edits.push(edit);
  else if (isInUsersTree && span && changedFiles) {
    // The first release kept one span for all turns.
    const fromMs = run.startedAtMs;
    subject.edits = [{ span, fromMs, toMs: atMs, busy: [[fromMs, atMs]], doubtful: [] }];
  }
}

function finishStep({ busy, spent }: Run, { agent, abandoned, failure }: EventOf<'step_finished'>, atMs: number): void {
  busy.steps--;
  // The time since a crash was not work.
  if (!abandoned && failure?.kind !== 'interrupted') spent.workMs += atMs - busy.sinceMs;
  busy.sinceMs = atMs;
  spent.latestAgent = agent ?? spent.latestAgent;
}

function applyToRun(run: Run, event: BoardEvent, seq: number, atMs: number): void {
  switch (event.type) {
    case 'tasks_planned':
      replan(run, event, seq);
      break;
    case 'message':
      if (event.task === undefined) run.notes.push(event.text);
      else if (event.actor === 'lead') reopen(run);
      break;
    case 'verified':
      if (event.task === undefined) applyRunVerify(run, event);
      break;
    case 'lead_planned':
      run.leadPlan = event.plan;
      break;
    case 'round_closed':
      run.debate.push(event.positions);
      break;
    case 'integrated':
      applyIntegration(run, event);
      break;
    case 'approved':
      applyApproval(run, event);
      break;
    case 'committed':
      run.commit = event;
      break;
    case 'publishing':
      run.isPublishing = true;
      break;
    case 'renewed':
      Object.assign(run, { caps: event.caps, allowanceFrom: { ...run.spent } });
      if (!run.approval || run.failure?.kind === 'cap') run.failure = undefined;
      if (run.verify?.passed === false) run.verify = undefined;
      for (const task of run.tasks.values()) if (task.failure) task.retries.isDue = true;
      break;
    case 'closed':
      Object.assign(run, { closed: event.status, closeReason: event.reason, closeFailure: event.failure });
      break;
    case 'undone':
      run.undos.push(event);
      break;
    case 'measured':
      if (event.task !== undefined || !event.span || event.changedFiles) break;
      run.landing = { before: event.span.after, landsAs: event.landsAs, sinceMs: atMs };
      break;
    case 'step_finished':
      if (event.task !== undefined || event.abandoned) break;
      run.landing = undefined;
      run.isPublishing = false;
      break;
    case 'slept':
      run.busy.sinceMs += event.ms;
      for (const { step } of [run, ...run.tasks.values()]) if (step) step.sleptMs += event.ms;
      break;
    case 'warning':
      if (!run.warnings.includes(event.text)) run.warnings = [...run.warnings, event.text].slice(-MAX_WARNINGS);
      break;
  }
}

/** A task that keeps its id keeps its session and its work. */
function replan(run: Run, { tasks, dropped }: EventOf<'tasks_planned'>, seq: number): void {
  for (const id of dropped) {
    const task = run.tasks.get(id);
    if (task) task.standing = 'dropped';
  }
  for (const spec of tasks) {
    const known = run.tasks.get(spec.id);
    if (known) respecify(known, spec);
    else run.tasks.set(spec.id, newTask(spec, seq, run.spec.after));
  }
  reopen(run);
}

function respecify(task: Task, spec: TaskSpec): void {
  if (task.spec.agent !== spec.agent) {
    task.sessions = {};
    task.formerWorkers = [];
    task.briefing.hasTask = false;
  }
  const terms = ({ goal, intent, scope, verify, dependsOn }: TaskSpec): string =>
    JSON.stringify([goal, intent, scope, verify, dependsOn]);
  if (terms(task.spec) !== terms(spec)) task.briefing.hasTask = false;
  if (task.spec.verify !== spec.verify) task.round.verify = undefined;
  if (task.standing === 'dropped') task.standing = 'waiting';
  task.spec = spec;
}

import type { BoardEvent, EventOf, Party, State } from './events';
import { HANDOFF_STATES } from './rules';
import type { Run, Task } from './run';
import type { TaskSpec } from './spec';

const noRounds = (): Task['rounds'] => ({ rejected: 0, failedChecks: 0, conflicts: 0 });

export function newTask(spec: TaskSpec, seq: number): Task {
  const flags = {
    isActive: false,
    isBriefed: false,
    isDropped: false,
    wasCutShort: false,
    wasRepaired: false,
    isWaived: false,
    isMerged: false,
    hasPassed: false,
  };
  const counts = { notesSeen: 0, fixTurns: 0, turns: 0, workMs: 0, rounds: noRounds(), lastSeq: seq };
  return { spec, state: 'PLAN', nextActor: 'worker', inbox: [], sessions: {}, marked: [], ...flags, ...counts };
}

export function applyToTask(run: Run, task: Task, event: BoardEvent, atMs: number): void {
  switch (event.type) {
    case 'moved':
      if (event.actor === 'lead') task.rounds = noRounds();
      move(task, event.to, event.next, event.block);
      break;
    case 'handoff': {
      const { status, question, decisions } = event.handoff;
      task.handoff = event.handoff;
      run.decisions.push(...decisions.map((text) => ({ task: task.spec.id, text })));
      const block = status === 'done' ? undefined : { cause: 'question', text: question || task.answer || '' };
      move(task, HANDOFF_STATES[status], block ? 'lead' : 'reviewer', block);
      break;
    }
    case 'output':
      task.output = event.output;
      move(task, 'REVIEW', 'reviewer');
      task.isActive = false;
      break;
    case 'message':
      task.inbox.push({ kind: event.kind, text: event.text });
      if (event.kind === 'verify_failed') task.fixTurns++;
      if (event.kind === 'answer')
        run.decisions.push({ task: task.spec.id, text: `${task.block?.text ?? ''} → ${event.text}` });
      break;
    case 'verdict':
      task.review = { verdict: event.verdict, summary: event.summary, findings: event.findings };
      if (event.verdict === 'revise') task.rounds.rejected++;
      break;
    case 'verified':
      task.checkedTree = event.tree;
      task.rounds.failedChecks = event.result.passed ? 0 : task.rounds.failedChecks + 1;
      break;
    case 'waived':
      task.isWaived = true;
      break;
    case 'passed':
      Object.assign(task, { hasPassed: true, nextActor: 'lead', isActive: false });
      break;
    case 'presented':
      task.nextActor = 'lead';
      break;
    case 'step_started':
      startStep(run, task, event);
      break;
    case 'step_finished':
      finishStep(task, event, atMs);
      break;
    case 'session':
      task.sessions[event.role] = event.id || undefined;
      if (event.role === 'worker' && !event.id) task.isBriefed = false;
      break;
    case 'worktree':
      Object.assign(task, { worktree: event.path, keptAt: event.keptAt });
      break;
    case 'integrated':
      Object.assign(task, { isMerged: true, marked: [] });
      break;
    case 'conflicted':
      task.conflicts = task.marked = event.paths;
      task.rounds.conflicts++;
      break;
  }
}

function move(task: Task, to: State, next: Party, block?: EventOf<'moved'>['block']): void {
  // Coming out of a block, whatever could not be judged is judged anew.
  if (task.state === 'BLOCKED') {
    if (task.review?.verdict === 'inconclusive') task.review = undefined;
    if (task.verify?.passed === false) task.verify = undefined;
    task.conflicts = undefined;
  }
  task.block = block && { ...block, from: task.state };
  task.isActive = next !== 'lead' && (task.isActive || task.nextActor === 'worker');
  Object.assign(task, { state: to, nextActor: next, failure: undefined, hasPassed: false });
}

function startStep(run: Run, task: Task, { step }: EventOf<'step_started'>): void {
  task.isActive = true;
  task.wasRepaired = step === 'repair';
  if (step !== 'work') return;
  task.turns++;
  task.delivering = { messages: task.inbox.length, notes: run.notes.length };
  Object.assign(task, { handoff: undefined, verify: undefined, review: undefined, conflicts: undefined });
  Object.assign(task, { isWaived: false, isMerged: false });
}

function finishStep(task: Task, event: EventOf<'step_finished'>, atMs: number): void {
  if (!event.abandoned && event.failure?.kind !== 'interrupted') task.workMs += atMs - (task.step?.startedAtMs ?? atMs);
  if (task.step?.kind === 'repair' && event.abandoned) task.wasRepaired = false;
  if (task.step?.kind !== 'work') return;
  Object.assign(task, { answer: event.answer, answerFile: event.answerFile });
  const wasHeard = !event.abandoned && (!event.failure || event.failure.kind === 'malformed');
  if (wasHeard && task.delivering) {
    task.isBriefed = true;
    task.inbox.splice(0, task.delivering.messages);
    task.notesSeen = task.delivering.notes;
  }
  task.delivering = undefined;
  task.wasCutShort = event.failure !== undefined;
}

import { treatmentOf } from '../base/causes';
import type { Block, BoardEvent, EventOf, Party, State } from './events';
import { HANDOFF_STATES } from './rules';
import type { Briefing } from './run';
import { isActive, type Run, sessionKey, type Task } from './run';
import type { Predecessor, TaskSpec } from './spec';

const noSetbacks = (): Task['setbacks'] => ({
  rejections: 0,
  failedVerifies: 0,
  conflicts: 0,
  outsideEdits: 0,
  strays: 0,
});
const noRetries = (): Task['retries'] => ({ count: 0, fruitless: 0, newSessions: 0, failedAtMs: 0 });
const MAX_HEARD = 50;

export function newTask(spec: TaskSpec, seq: number, after?: Predecessor): Task {
  const inherited = after?.workers.find(({ task, agent }) => task === spec.id && agent === spec.agent);
  return {
    spec,
    state: 'PLAN',
    nextActor: 'worker',
    standing: 'waiting',
    sessions: { worker: inherited?.session },
    briefing: {
      hasTask: false,
      inbox: [],
      heard: [],
      notesSeen: 0,
      seenTree: inherited && after?.tree,
      outsideEdits: [],
    },
    folder: { notLanded: [] },
    edits: [],
    weakenedChecks: [],
    leadMoves: 0,
    merges: [],
    round: { number: 0 },
    pastRounds: [],
    setbacks: noSetbacks(),
    retries: noRetries(),
    formerWorkers: [],
    workMs: 0,
    lastSeq: seq,
  };
}

export function applyToTask(run: Run, task: Task, event: BoardEvent, atMs: number): void {
  const { round, setbacks, folder } = task;
  switch (event.type) {
    case 'moved':
      if (event.actor === 'lead') {
        task.setbacks = noSetbacks();
        task.retries = noRetries();
        task.leadMoves++;
        task.isSteered = false;
        round.reachedLead = true;
      }
      move(task, event.to, event.next, event.block);
      break;
    case 'handoff': {
      const { status, question, decisions } = event.handoff;
      round.handoff = event.handoff;
      run.decisions.push(...decisions.map((text) => ({ task: task.spec.id, text })));
      const block = status === 'done' ? undefined : { cause: 'question', text: question || round.answer || '' };
      move(task, HANDOFF_STATES[status], block ? 'lead' : 'reviewer', block);
      break;
    }
    case 'output':
      task.output = event.output;
      move(task, 'REVIEW', 'reviewer');
      task.standing = 'waiting';
      break;
    case 'message':
      task.briefing.inbox.push({ kind: event.kind, text: event.text });
      if (event.kind === 'revise' && task.nextActor !== 'lead') steer(task);
      if (event.kind === 'strays') setbacks.strays++;
      if (event.kind === 'answer') {
        run.decisions.push({ task: task.spec.id, text: `${task.block?.text ?? ''} → ${event.text}` });
      }
      break;
    case 'verdict':
      round.review = { verdict: event.verdict, summary: event.summary, findings: event.findings };
      round.reviewedTree = task.span?.after;
      if (event.verdict === 'revise') setbacks.rejections++;
      break;
    case 'opinion': {
      const { member, verdict, summary, findings } = event;
      round.opinions ??= new Map();
      round.opinions.set(member, { verdict, summary, findings, tree: task.span?.after });
      break;
    }
    case 'verified':
      round.verify = event.result;
      round.diagnosis = event.diagnosis;
      round.verifiedTree = event.tree ?? task.span?.after;
      setbacks.failedVerifies = event.result.passed ? 0 : setbacks.failedVerifies + 1;
      break;
    case 'waived':
      round.isWaived = true;
      break;
    case 'passed':
      task.standing = 'passed';
      task.nextActor = 'lead';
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
    case 'retried':
      retry(run, task, event);
      break;
    case 'escalated':
      escalate(task, event);
      break;
    case 'session':
      task.sessions[sessionKey(event.role, event.member)] = event.id || undefined;
      if (event.role === 'worker' && !event.id) task.briefing.hasTask = false;
      break;
    case 'measured':
      if (event.span && !event.changedFiles) round.hasBegun = true;
      folder.notLanded = event.notLanded ?? folder.notLanded;
      if (event.changedFiles) task.weakenedChecks = event.weakenedChecks ?? [];
      noteOutsideEdits(task.briefing, event);
      if (event.byOthers && task.state === 'REVIEW') setbacks.outsideEdits++;
      break;
    case 'worktree':
      folder.path = event.path;
      folder.madeFrom = run.integration?.head;
      folder.keptAt = event.keptAt;
      break;
    case 'integrated':
      applyIntegration(run, task, event);
      break;
    case 'conflicted':
      round.conflicts = event.paths;
      folder.madeFrom = run.integration?.head;
      folder.handedBack = { paths: event.paths, tree: task.span?.after };
      setbacks.conflicts++;
      break;
  }
}

function move(task: Task, to: State, next: Party, block?: Block): void {
  const { round } = task;
  // Coming out of a block, whatever could not be judged is judged anew.
  if (task.state === 'BLOCKED') {
    if (round.review?.verdict === 'inconclusive') round.review = undefined;
    if (round.verify?.passed === false) round.verify = undefined;
    round.conflicts = undefined;
  }
  // What the lead has reopened waits for a slot like a new task.
  const holdsSlot = next !== 'lead' && (isActive(task) || task.nextActor === 'worker');
  task.standing = holdsSlot ? 'active' : 'waiting';
  task.block = block && { ...block, from: task.state, failure: task.failure };
  task.state = to;
  task.nextActor = next;
  task.failure = undefined;
}

function steer(task: Task): void {
  task.isSteered = true;
  // The next turn brings a new hand-off.
  if (task.failure?.kind === 'malformed') task.failure = undefined;
}

/** A measurement without `changedFiles` comes before a turn, so what it finds is not the worker's doing either. */
function noteOutsideEdits(briefing: Briefing, { span, changedFiles, byOthers }: EventOf<'measured'>): void {
  if (!span) return;
  const { seenTree: before = span.after } = briefing;
  if ((byOthers || !changedFiles) && before !== span.after) briefing.outsideEdits.push({ before, after: span.after });
  briefing.seenTree = span.after;
}

function retry(run: Run, task: Task, { isFresh }: EventOf<'retried'>): void {
  const { retries, briefing, round } = task;
  const role = task.state === 'EXECUTE' ? 'worker' : 'reviewer';
  // A service's fault is no turn of the run's allowance.
  run.spent.turns--;
  retries.count++;
  retries[isFresh ? 'newSessions' : 'fruitless']++;
  if (isFresh)
    task.sessions = role === 'worker' ? { ...task.sessions, worker: undefined } : { worker: task.sessions.worker };
  if (role === 'worker') {
    round.wasRetried = true;
    // A prompt that the agent never began on is simply sent again.
    if (isFresh || (briefing.hasTask && briefing.inbox.length === 0)) tellOfFailure(task);
    if (isFresh) briefing.hasTask = false;
  }
  task.failure = undefined;
}

function escalate(task: Task, { agent }: EventOf<'escalated'>): void {
  if (task.failure) tellOfFailure(task);
  task.formerWorkers.push(task.spec.agent);
  task.answeredBy = undefined;
  task.spec = { ...task.spec, agent };
  task.sessions.worker = undefined;
  task.briefing.hasTask = false;
  task.setbacks = noSetbacks();
  task.retries = noRetries();
  task.failure = undefined;
}

function tellOfFailure({ briefing, failure }: Task): void {
  const others = briefing.inbox.filter(({ kind }) => kind !== 'continue');
  const hint = failure?.cause === 'image' ? ' The model cannot take images, so open none.' : '';
  briefing.inbox = [...others, { kind: 'continue', text: `${failure?.message}${hint}` }];
}

function applyIntegration(run: Run, task: Task, { head }: EventOf<'integrated'>): void {
  task.folder.handedBack = undefined;
  if (task.standing === 'dropped') {
    task.merges = [];
    // Should a later plan bring it back, it starts from nothing.
    task.briefing.hasTask = false;
    return;
  }
  task.round.isMerged = true;
  if (run.integration && run.integration.head !== head) task.merges.push({ before: run.integration.head, after: head });
}

function startStep(run: Run, task: Task, { step }: EventOf<'step_started'>): void {
  const { round, briefing } = task;
  task.standing = 'active';
  if (step === 'repair') round.wasRepaired = true;
  if (step !== 'work') return;
  task.isSteered = false;
  if (round.number > 0) task.pastRounds.push(round);
  task.round = { number: round.number + 1 };
  briefing.delivering = { messages: briefing.inbox.length, notes: run.notes.length };
}

function finishStep(task: Task, event: EventOf<'step_finished'>, atMs: number): void {
  const { step, round, briefing } = task;
  const { abandoned, failure, answer, answerFile } = event;
  if (step && !abandoned && failure?.kind !== 'interrupted') task.workMs += atMs - step.startedAtMs - step.sleptMs;
  if (answer !== undefined) Object.assign(round, { answer, answerFile });
  if (step?.kind === 'repair' && abandoned) round.wasRepaired = false;
  if (event.agent || step?.kind === 'review') countTry(task, event, atMs);
  if (step?.kind !== 'work') return;
  task.answeredBy = event.agent ?? task.answeredBy;

  const ranToItsEnd = !event.wasSteered && (!failure || failure.kind === 'malformed');
  const wasHeard = !abandoned && (ranToItsEnd || event.hadBegun);
  if (wasHeard && briefing.delivering) {
    briefing.hasTask = true;
    const delivered = briefing.inbox.splice(0, briefing.delivering.messages).filter(({ kind }) => kind !== 'continue');
    briefing.heard = [...briefing.heard, ...delivered].slice(-MAX_HEARD);
    briefing.notesSeen = briefing.delivering.notes;
    briefing.outsideEdits = [];
  }
  briefing.delivering = undefined;
  round.wasCutShort = failure !== undefined;
  round.wasSteered = event.wasSteered;
}

function countTry(task: Task, { failure, hadBegun }: EventOf<'step_finished'>, atMs: number): void {
  const { retries } = task;
  // An agent that works and then stalls, time after time, is not getting anywhere.
  const hasProgressed = hadBegun && (treatmentOf(failure ?? {}).waitsS?.length ?? 0) > 1;
  task.retries = failure
    ? { ...retries, fruitless: hasProgressed ? 0 : retries.fruitless, failedAtMs: atMs, isDue: false }
    : noRetries();
}

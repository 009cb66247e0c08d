// A task as a sequence of attempts, from the log.
import { causeDetail } from '../base/causes';
import type { Handoff } from '../board/answers';
import { withUsage } from '../board/bills';
import type { LoggedEvent, Message, Review, Step } from '../board/events';
import type { VerifyResult } from '../board/evidence';
import type { Bill } from '../board/run';
import type { Project } from './project';

export interface StepRecord {
  /** Its events in the trail have the same. */
  seq: number;
  step: Step;
  fromMs: number;
  toMs?: number;
  agent?: string;
  bills: Bill[];
  failure?: { kind: string; reason?: string; message: string };
  wasSteered?: boolean;
}

export interface RoundRecord {
  number: number;
  /** What sent the worker into it. */
  told: Message[];
  steps: StepRecord[];
  answer?: string;
  handoff?: Handoff;
  verify?: VerifyResult;
  review?: Review;
  /** The work as it stood at its end, which is what its findings are about. */
  span?: { before: string; after: string };
}

export function readRounds({ log }: Project, runId: string, task: string): RoundRecord[] {
  const rounds: RoundRecord[] = [];
  const told: Message[] = [];
  for (const logged of log.events(runId).filter(({ event }) => event.task === task)) {
    const { event } = logged;
    if (event.type === 'message') told.push({ kind: event.kind, text: event.text });
    // A direct call's review is its only step.
    if (event.type === 'step_started' && (event.step === 'work' || rounds.length === 0)) {
      rounds.push({ number: rounds.length + 1, told: told.splice(0), steps: [] });
    }
    const round = rounds.at(-1);
    if (round) record(round, logged);
  }
  return rounds;
}

function record(round: RoundRecord, { seq, atMs, event }: LoggedEvent): void {
  const step = round.steps.at(-1);
  switch (event.type) {
    case 'step_started':
      round.steps.push({ seq, step: event.step, fromMs: atMs, bills: [] });
      break;
    case 'spent':
      if (step) step.bills = withUsage(step.bills, event);
      break;
    case 'step_finished': {
      const { agent, usage, failure, wasSteered, answer } = event;
      if (!step) break;
      Object.assign(step, { toMs: atMs, agent, wasSteered });
      if (failure) step.failure = { kind: failure.kind, reason: causeDetail(failure).reason, message: failure.message };
      if (agent && usage) step.bills = withUsage(step.bills, { agent, usage });
      round.answer = answer ?? round.answer;
      break;
    }
    case 'handoff':
      round.handoff = event.handoff;
      break;
    case 'verified':
      round.verify = event.result;
      break;
    case 'verdict':
      round.review = { verdict: event.verdict, summary: event.summary, findings: event.findings };
      break;
    case 'measured':
      if (event.span && event.changedFiles) round.span = { before: event.span.before, after: event.span.after };
      break;
  }
}

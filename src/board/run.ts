// The state that folding a run's events gives.
import type { Failure } from '../base/failure';
import type { Handoff, Position } from './answers';
import type { Block, EventOf, Message, Output, Party, Plan, State, Step } from './events';
import type { ChangedFile, Span, VerifyResult } from './evidence';
import type { Caps, RunSpec, TaskSpec } from './spec';

/** What tasks and the run both have, since steps and measurements belong to either. */
export interface Subject {
  step?: { kind: Step; startedAtMs: number };
  /** Of the last step, until somebody acts on it. */
  failure?: Failure;
  span?: Span;
  changedFiles?: ChangedFile[];
  verify?: VerifyResult;
  /** The last event that was about this alone. */
  lastSeq: number;
}

export interface Task extends Subject {
  spec: TaskSpec;
  state: State;
  nextActor: Party;
  /** It holds one of the run's slots, and its scope. */
  isActive: boolean;
  block?: Block & { from: State };
  /** For the worker's next turn. */
  inbox: Message[];
  /** How many of the run's notes the worker has had. */
  notesSeen: number;
  /** What the turn in flight was given, which is used up only if that turn ends well. */
  delivering?: { messages: number; notes: number };
  sessions: Partial<Record<'worker' | 'reviewer', string>>;
  /** The worker's session has had the whole task, so a follow-up can be short. */
  isBriefed: boolean;
  worktree?: string;
  keptAt?: string;
  answer?: string;
  answerFile?: string;
  handoff?: Handoff;
  output?: Output;
  review?: Pick<EventOf<'verdict'>, 'verdict' | 'summary' | 'findings'>;
  /** Its last turn did not end well, so the next must first look at what is already done. */
  wasCutShort: boolean;
  wasRepaired: boolean;
  checkedTree?: string;
  isWaived: boolean;
  isMerged: boolean;
  hasPassed: boolean;
  /** A new plan left it out. It stays on the board only so that its work is kept. */
  isDropped: boolean;
  /** Paths that conflict now, and those that were handed to the worker with markers in them. */
  conflicts?: string[];
  marked: string[];
  /** These three start again when the lead steps in. */
  rounds: { rejected: number; failedChecks: number; conflicts: number };
  fixTurns: number;
  turns: number;
  workMs: number;
}

export interface Spending {
  turns: number;
  workMs: number;
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
  costUsd: number;
  pricedTurns: number;
  unpricedTurns: number;
}

export interface Run extends Subject {
  id: string;
  spec: RunSpec;
  revision: number;
  startedAtMs: number;
  updatedAtMs: number;
  tasks: Map<string, Task>;
  notes: string[];
  decisions: { task: string; text: string }[];
  warnings: string[];
  /** An arena's rounds: each role's position. */
  rounds: Record<string, Position>[];
  leadPlan?: Plan;
  integration?: { base: string; head: string; changedFiles: ChangedFile[] };
  isApproved: boolean;
  closed?: EventOf<'closed'>['status'];
  closeReason?: string;
  undoneAt?: string;
  caps?: Caps;
  spent: Spending;
  /** What had been spent when the allowance was last renewed. */
  allowanceFrom: Spending;
  /** Steps in flight, and since when there has been one. */
  busy: { steps: number; sinceMs: number };
}

export const tasksOf = (run: Run, kind?: TaskSpec['kind']): Task[] =>
  [...run.tasks.values()].filter(({ spec, isDropped }) => !isDropped && (!kind || spec.kind === kind));

/** What undo takes back: the landing, or the one task that worked in the user's tree. */
export const spanInUsersTree = (run: Run): Span | undefined =>
  run.spec.isolated ? run.span : tasksOf(run, 'work')[0]?.span;

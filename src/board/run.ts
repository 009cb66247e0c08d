// The state that folding a run's events gives.

import type { Failure } from '../base/failure';
import type { Handoff, Position } from './answers';
import type { Block, EventOf, Message, Output, Party, Plan, Review, State, Step } from './events';
import type { ChangedFile, Diagnosis, Edit, Omission, Span, Usage, VerifyResult } from './evidence';
import type { Caps, RunSpec, TaskSpec } from './spec';

/** What was spent on one agent and model. */
export interface Bill {
  agent: string;
  usage: Usage;
}

/** What tasks and the run both have, since steps and measurements belong to either. */
export interface Subject {
  step?: { kind: Step; startedAtMs: number; sleptMs: number; bills: Bill[] };
  /** Of the last step, until somebody acts on it. */
  failure?: Failure;
  span?: Span;
  changedFiles?: ChangedFile[];
  /** What it wrote in the user's own tree, turn by turn. */
  edits: Edit[];
  /** The last event that was about this alone. */
  lastSeq: number;
}

/** One turn of the worker, and what was then found out about it. The next turn starts with none of this. */
export interface Round {
  /** From 1. Before the first turn, a task is in an empty round 0. */
  number: number;
  /** The snapshot before its turn has been taken. */
  hasBegun?: boolean;
  answer?: string;
  answerFile?: string;
  handoff?: Handoff;
  /** The turn did not end well, so the next must first look at what is already done. */
  wasCutShort?: boolean;
  /** The lead stopped its turn. */
  wasSteered?: boolean;
  wasRepaired?: boolean;
  /** Its service failed, and the next round is the same turn again. */
  wasRetried?: boolean;
  verify?: VerifyResult;
  verifiedTree?: string;
  diagnosis?: Diagnosis;
  review?: Review;
  reviewedTree?: string;
  /** A panel's, by member, each with the tree that it saw. */
  opinions?: Map<string, Review & { tree?: string }>;
  /** The lead has acted on it, and so has read it. */
  reachedLead?: boolean;
  /** The lead has overruled its scope, verify and review. */
  isWaived?: boolean;
  /** Paths in which it conflicts with work that has passed. */
  conflicts?: string[];
  isMerged?: boolean;
}

/** What the worker has been told, and has yet to be. */
export interface Briefing {
  /** Its session has had the whole task, so a follow-up can be short. */
  hasTask: boolean;
  inbox: Message[];
  /** What it was told in this task, of which a new session needs a part. */
  heard: Message[];
  /** How many of the run's notes it has had. */
  notesSeen: number;
  /** The files as they were last measured, and what others have done to them that it has not heard of. */
  seenTree?: string;
  outsideEdits: { before: string; after: string }[];
  /** What the turn in flight was given, which is used up only if that turn ends well. */
  delivering?: { messages: number; notes: number };
}

/** Where an isolated task's work is. */
export interface Folder {
  path?: string;
  /** The folder or ref that has work which did not land. */
  keptAt?: string;
  /** The merged tree that it was made from, without what its setup wrote or what was pointed at it. */
  madeFrom?: string;
  /** Files in conflict that were handed to the worker, and the tree as it was then. */
  handedBack?: { paths: string[]; tree?: string };
  notLanded: NonNullable<EventOf<'measured'>['notLanded']>;
}

export interface Retries {
  count: number;
  /** Those since the agent last got anywhere. */
  fruitless: number;
  newSessions: number;
  failedAtMs: number;
  /** The lead has cut the wait short. */
  isDue?: boolean;
}

export interface Task extends Subject {
  spec: TaskSpec;
  state: State;
  nextActor: Party;
  block?: Block & { from: State; failure?: Failure };
  /**
   * An `active` task holds one of the run's slots, and its scope. One that a new plan has `dropped` stays on the board
   * only so that its work is kept.
   */
  standing: 'waiting' | 'active' | 'passed' | 'dropped';
  /** The lead has corrected it while it was under way, and its worker has yet to hear that. */
  isSteered?: boolean;
  /** By `sessionKey`. */
  sessions: Record<string, string | undefined>;
  briefing: Briefing;
  folder: Folder;
  round: Round;
  pastRounds: Round[];
  /** What has sent the work back. They are counted anew when the lead steps in. */
  setbacks: { rejections: number; failedVerifies: number; conflicts: number; outsideEdits: number; strays: number };
  /** Since the last turn that ended well. */
  retries: Retries;
  /** Who took its last turn: after a fallback, another than `spec.agent`. */
  answeredBy?: string;
  /** The workers that it was taken from. */
  formerWorkers: string[];
  weakenedChecks: Omission[];
  /** How often the lead has moved it. */
  leadMoves: number;
  /** The run's merged tree, before and after each time that this task joined it. */
  merges: { before: string; after: string }[];
  /** The result of a task that is not work. */
  output?: Output;
  workMs: number;
}

export type Role = EventOf<'session'>['role'];

export const sessionKey = (role: Role, member?: string): string => (member ? `${role} ${member}` : role);

export const hasPassed = ({ standing }: Task): boolean => standing === 'passed';
export const isActive = ({ standing }: Task): boolean => standing === 'active';

/** The rounds that a failed `verify` has caused. */
export const fixRoundsOf = ({ pastRounds }: Task): number =>
  pastRounds.filter(({ verify }) => verify?.passed === false).length;

export interface Spending {
  turns: number;
  workMs: number;
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
  costUsd: number;
  pricedTurns: number;
  unpricedTurns: number;
  /** Who took the last turn. */
  latestAgent?: string;
  bills: Bill[];
}

export interface Run extends Subject {
  id: string;
  spec: RunSpec;
  revision: number;
  /** The last event that was a decision of the lead's. */
  decidedSeq: number;
  startedAtMs: number;
  updatedAtMs: number;
  tasks: Map<string, Task>;
  notes: string[];
  decisions: { task: string; text: string }[];
  warnings: string[];
  /** In an arena, each role's position after each round. */
  debate: Record<string, Position>[];
  leadPlan?: Plan;
  integration?: { base: string; head: string; changedFiles: ChangedFile[] };
  neighbours?: string[];
  /** Of the merged tree. */
  verify?: VerifyResult;
  /** The user's tree has changed under the work, so `verify` is about more than the work. */
  hasDrifted?: boolean;
  /** `rebases` counts the times since then that the user's tree was found to have moved on. */
  approval?: Pick<EventOf<'approved'>, 'force' | 'tree' | 'land' | 'text'> & { rebases: number };
  commit?: EventOf<'committed'>;
  /** As with `landing`, it can only be finished now. */
  isPublishing?: boolean;
  /** Files are being written, or were when the supervisor died. From here on, the landing can only be finished. */
  landing?: { before: string; landsAs?: string; sinceMs: number };
  closed?: EventOf<'closed'>['status'];
  closeReason?: string;
  /** What a direct call failed with. */
  closeFailure?: Failure;
  undos: EventOf<'undone'>[];
  caps?: Caps;
  spent: Spending;
  /** What had been spent when the allowance was last renewed. */
  allowanceFrom: Spending;
  /** Steps in flight, and since when there has been one. */
  busy: { steps: number; sinceMs: number };
}

export const tasksOf = (run: Run, kind?: TaskSpec['kind']): Task[] =>
  [...run.tasks.values()].filter(({ spec, standing }) => standing !== 'dropped' && (!kind || spec.kind === kind));

/** What undo takes back: the landing, or the turns of the one task that worked in the user's tree. */
export const editsOf = (run: Run): Edit[] => (run.spec.isolated ? run.edits : (tasksOf(run, 'work')[0]?.edits ?? []));

export const hasWritten = (run: Run): boolean =>
  editsOf(run).some(({ span }) => span.before !== span.after || span.modes.length + span.uncopied.length > 0);

/**
 * A task's `verify` and review, where they still hold. In a folder of its own, each holds for the tree that it saw. The
 * user's tree changes all the time, so there that is asked only at approval.
 */
export function evidenceOf({ round, folder, span }: Task): Pick<Round, 'verify' | 'review'> {
  const holds = (tree: string | undefined): boolean => !folder.path || tree === span?.after;
  return {
    verify: holds(round.verifiedTree) ? round.verify : undefined,
    review: holds(round.reviewedTree) ? round.review : undefined,
  };
}

/** The rounds before this one that went by without the lead. */
export function unseenRounds({ pastRounds }: Task): Round[] {
  return pastRounds.slice(pastRounds.findLastIndex(({ reachedLead }) => reachedLead) + 1);
}

// The log's vocabulary. Stored events must stay readable: add types and optional fields, and never change one.

import * as z from 'zod';
import type { Cause } from '../base/causes';
import type { Failure } from '../base/failure';
import { LANDINGS } from '../base/vocabulary';
import { findingSchema, handoffSchema, positionSchema, summarySchema } from './answers';
import {
  changedFileSchema,
  diagnosisSchema,
  editSchema,
  omissionSchema,
  spanSchema,
  usageSchema,
  verifySchema,
} from './evidence';
import { capsSchema, runSpecSchema, taskSpecSchema } from './spec';

export const STATES = ['PLAN', 'EXECUTE', 'REVIEW', 'BLOCKED', 'PLAN_CHANGE'] as const;
export const ACTORS = ['lead', 'worker', 'reviewer', 'system'] as const;

/** Of a prompt or an answer in the log. The transcript has the rest. */
export const MAX_STORED_CHARS = 20_000;

const party = z.enum(['lead', 'worker', 'reviewer']);
const failure = z.object({
  /** Any word is read, since a later version may know more kinds. */
  kind: z.custom<Failure['kind']>((kind) => typeof kind === 'string'),
  message: z.string(),
  suggestion: z.string().optional(),
  cause: z.custom<Cause>((cause) => typeof cause === 'string').optional(),
  retryAtMs: z.number().optional(),
});
const block = z.object({ cause: z.string(), text: z.string() });
const step = z.enum([
  'work',
  'repair',
  'verify',
  'review',
  'snapshot',
  'merge',
  'withdraw',
  'verify_all',
  'commit',
  'land',
  'publish',
]);

const review = z.object({
  verdict: z.enum(['approve', 'suggest', 'revise', 'inconclusive']),
  summary: z.string(),
  findings: z.array(findingSchema.and(z.object({ by: z.array(z.string()).optional() }))),
});

const plan = z.object({ tasks: z.array(taskSpecSchema), text: z.string(), disagreements: z.array(z.string()) });

/** The result of a task that is not work. */
const output = z.object({
  position: positionSchema.optional(),
  summary: summarySchema.optional(),
  plan: plan.optional(),
});

const message = z.object({
  /** The first three are the lead's; the rest carry evidence back to a worker. */
  kind: z.enum(['note', 'answer', 'revise', 'verify_failed', 'findings', 'conflict', 'continue', 'strays']),
  text: z.string(),
});

/** `system` keeps the books: it records facts, and neither writes on the board nor moves a task. */
const on = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), actor: z.enum(ACTORS), task: z.string().optional(), ...shape });

export const eventSchema = z.discriminatedUnion('type', [
  on('run_started', { spec: runSpecSchema }),
  on('tasks_planned', { tasks: z.array(taskSpecSchema), dropped: z.array(z.string()) }),
  on('moved', { to: z.enum(STATES), next: party, block: block.optional() }),
  on('message', message.shape),
  on('handoff', { handoff: handoffSchema }),
  on('output', { output }),
  on('verdict', review.shape),
  /** What one member of a panel has found. */
  on('opinion', { ...review.shape, member: z.string() }),
  /** The lead accepts a task in spite of its scope, verify and review. */
  on('waived', {}),
  on('passed', {}),
  /** A result in REVIEW is put before the lead. */
  on('presented', {}),
  on('lead_planned', { plan }),
  on('round_closed', { positions: z.record(z.string(), positionSchema) }),
  /** `tree` is the user's at that moment, for work that was done in it. */
  on('approved', {
    force: z.boolean().optional(),
    tree: z.string().optional(),
    land: z.enum(LANDINGS).optional(),
    /** The commit's message. */
    text: z.string().optional(),
  }),
  /** A commit has been made, and no branch has it yet. `planned` is its tree before the user's hooks ran. */
  on('committed', { id: z.string(), parent: z.string(), branch: z.string().optional(), planned: z.string() }),
  /** A branch is about to get that commit. */
  on('publishing', {}),
  on('renewed', { caps: capsSchema }),
  on('closed', {
    status: z.enum(['accepted', 'cancelled', 'failed']),
    reason: z.string().optional(),
    failure: failure.optional(),
  }),
  /** `left` has the paths that it did not take back, as git gives them. */
  on('undone', { keptAt: z.string(), edit: editSchema.optional(), left: z.array(omissionSchema).optional() }),

  on('step_started', { step }),
  on('step_finished', {
    failure: failure.optional(),
    /** Cut short without a trace, and so to be repeated. */
    abandoned: z.boolean().optional(),
    agent: z.string().optional(),
    /** The first release counted a turn only at its end. Now `spent` does. */
    usage: usageSchema.optional(),
    /** The agent had begun on its prompt, and its session still has that. */
    hadBegun: z.boolean().optional(),
    /** The lead corrected the task meanwhile, so what the step came to is moot. */
    wasSteered: z.boolean().optional(),
    answer: z.string().optional(),
    answerFile: z.string().optional(),
  }),
  /** One model request, or a correction of one. */
  on('spent', { agent: z.string(), usage: usageSchema }),
  /** The turn that failed is taken again: in a new session, or by another worker. */
  on('retried', { isFresh: z.boolean().optional() }),
  on('escalated', { agent: z.string() }),
  /** An empty id forgets a session that cannot be resumed. */
  on('session', { role: z.enum(['worker', 'reviewer']), id: z.string(), member: z.string().optional() }),
  /** Without `changedFiles`, a turn is about to begin from `span`. Without a task, this is about the run's landing. */
  on('measured', {
    span: spanSchema.optional(),
    changedFiles: z.array(changedFileSchema).optional(),
    /** The turn's own part of the span, in the user's tree. */
    edit: editSchema.optional(),
    /** What the task's folder holds besides. One that `blocks` is a part of the work. */
    notLanded: z.array(omissionSchema.extend({ blocks: z.boolean() })).optional(),
    weakenedChecks: z.array(omissionSchema).optional(),
    /** The change was made between steps. */
    byOthers: z.boolean().optional(),
    /** A turn could not be measured, so what is known of the changes no longer holds. */
    isLost: z.boolean().optional(),
    /** The tree that the landing is about to write. */
    landsAs: z.string().optional(),
  }),
  /** In the user's own tree, `tree` is the snapshot that the result holds for. Elsewhere that is the last one measured. */
  on('verified', { result: verifySchema, tree: z.string().optional(), diagnosis: diagnosisSchema.optional() }),
  /** Without a path, it has been removed. `keptAt` is where work that did not land can be found. */
  on('worktree', { path: z.string().optional(), keptAt: z.string().optional() }),
  /** The trees that isolated work starts from, and has come to: with a task's work or, if it was dropped, without it. */
  on('integrated', {
    base: z.string(),
    head: z.string(),
    changedFiles: z.array(changedFileSchema),
    /** With the first: what the project reaches outside itself, as paths from its root. */
    neighbours: z.array(z.string()).optional(),
  }),
  on('conflicted', { paths: z.array(z.string()) }),
  /** No step could work for this long: the machine slept, or the supervisor was stopped. */
  on('slept', { ms: z.number() }),
  on('warning', { text: z.string() }),
]);

export type BoardEvent = z.infer<typeof eventSchema>;
export type EventOf<Type extends BoardEvent['type']> = Extract<BoardEvent, { type: Type }>;
export type State = (typeof STATES)[number];
export type Actor = (typeof ACTORS)[number];
export type Party = z.infer<typeof party>;
export type Step = z.infer<typeof step>;
export type Block = z.infer<typeof block>;
export type Message = z.infer<typeof message>;
export type Review = z.infer<typeof review>;
export type Plan = z.infer<typeof plan>;
export type Output = z.infer<typeof output>;

export interface LoggedEvent {
  /** Counts from 1 within the run. The last one is the run's revision. */
  seq: number;
  atMs: number;
  event: BoardEvent;
}

// What a run and its tasks were asked to be.

import * as z from 'zod';
import { INTENTS, RUN_MODES } from '../base/vocabulary';

export const capsSchema = z.object({
  parallel: z.number(),
  reviewRounds: z.number(),
  turns: z.number(),
  minutes: z.number(),
  costUsd: z.number(),
  waitMinutes: z.number().optional(),
  /** Who takes a task over, in order. */
  escalate: z.array(z.string()).optional(),
});

/** What a task has unless its plan says otherwise. */
const settings = {
  intent: z.enum(INTENTS),
  agent: z.string(),
  reviewer: z.string().optional(),
  /** A panel, of which `reviewer` is the first. */
  reviewers: z.array(z.string()).optional(),
  verify: z.string().optional(),
  scope: z.array(z.string()).optional(),
};

export const taskSpecSchema = z.object({
  id: z.string(),
  /** Only `work` can write. The others take part in a debate, sum it up, or draft a plan. */
  kind: z.enum(['work', 'debate', 'coordinate', 'plan']),
  goal: z.string(),
  dependsOn: z.array(z.string()),
  ...settings,
});

/** What a follow-up knows of the run before it. It is a copy, so that run may be pruned. */
const predecessorSchema = z.object({
  run: z.string(),
  goal: z.string(),
  reported: z.string(),
  findings: z.string(),
  /** The sessions to continue, by the follow-up's own tasks. */
  workers: z.array(z.object({ task: z.string(), agent: z.string(), session: z.string() })),
  /** The files as that run left them. */
  tree: z.string().optional(),
});

export const runSpecSchema = z.object({
  /** A `direct` run is one call of a direct tool. */
  mode: z.enum(RUN_MODES),
  goal: z.string(),
  cwd: z.string(),
  lang: z.enum(['en', 'zh']),
  /** Writers work in worktrees, and nothing reaches the user's tree before approval. */
  isolated: z.boolean(),
  defaults: z.object(settings),
  /** The lead's own tasks, and an arena's roles. The mode decides what to make of them. */
  plan: z.array(taskSpecSchema).optional(),
  roles: z.array(z.object({ name: z.string(), brief: z.string(), agent: z.string() })).optional(),
  rounds: z.number().optional(),
  caps: capsSchema.optional(),
  after: predecessorSchema.optional(),
  /** The project's own `verify`, if the run took that. It runs at the project's root, wherever `cwd` is. */
  projectVerify: z.string().optional(),
  /** A direct call's own parameters. With `review`, a revision, its turn judges a diff in place of working. */
  call: z.object({ maxFixRounds: z.number(), review: z.string().optional() }).optional(),
});

export type Predecessor = z.infer<typeof predecessorSchema>;
export type Caps = z.infer<typeof capsSchema>;
export type TaskSpec = z.infer<typeof taskSpecSchema>;
export type RunSpec = z.infer<typeof runSpecSchema>;

export const writes = ({ kind, intent }: TaskSpec): boolean => kind === 'work' && intent !== 'research';

export const reviewersOf = ({ reviewer, reviewers }: Pick<TaskSpec, 'reviewer' | 'reviewers'>): string[] =>
  reviewers ?? (reviewer ? [reviewer] : []);

/** The only task of a direct call or a serial run. */
export const MAIN_TASK = 'main';

// What was measured, as the log stores it.

import * as z from 'zod';
import { shortenFromStart } from '../base/text';

const status = z.enum(['added', 'modified', 'deleted']);

export const changedFileSchema = z.object({ path: z.string(), status, added: z.number(), removed: z.number() });

/** Two git trees, and what git cannot hold. */
export const spanSchema = z.object({
  before: z.string(),
  after: z.string(),
  modes: z.array(z.object({ path: z.string(), before: z.number(), after: z.number() })),
  uncopied: z.array(z.object({ path: z.string(), status })),
});

/** What one turn, landing or undo wrote in the user's own tree. */
export const editSchema = z.object({
  span: spanSchema,
  fromMs: z.number(),
  toMs: z.number(),
  /** The stretches of time in which it can have written. */
  busy: z.array(z.tuple([z.number(), z.number()])),
  /** Paths of the span that may be somebody else's doing. */
  doubtful: z.array(z.string()),
});

/** A path, and what is the matter with it: a landing or an undo left it out, or its change has weakened a check. */
export const omissionSchema = z.object({ path: z.string(), why: z.string() });

export const verifySchema = z.object({
  passed: z.boolean(),
  exit_code: z.number().nullable(),
  rounds: z.number(),
  output: z.string().optional(),
  /** The same command also fails on the tree as it was before the work. */
  failed_before: z.boolean().optional(),
});

const symptomSchema = z.object({
  /** The same for two failures that differ only in such things as times and folders. */
  signature: z.string(),
  /** The line which says that the command could not start, if one does. */
  startFault: z.string().optional(),
});

/** What is known of a failed `verify`. Without `before`, it could not be tried on the tree as it was before the work. */
export const diagnosisSchema = symptomSchema.extend({
  before: z.union([z.literal('passed'), symptomSchema]).optional(),
  /** What git ignores in the user's tree, and a fresh workspace lacks. */
  lacking: z.array(z.string()).optional(),
});

export const usageSchema = z.object({
  model: z.string().optional(),
  input_tokens: z.number(),
  cached_input_tokens: z.number(),
  output_tokens: z.number(),
  cost_usd: z.number().optional(),
});

export type ChangedFile = z.infer<typeof changedFileSchema>;
export type Span = z.infer<typeof spanSchema>;
export type Edit = z.infer<typeof editSchema>;
export type Omission = z.infer<typeof omissionSchema>;
export type VerifyResult = z.infer<typeof verifySchema>;
export type Symptom = z.infer<typeof symptomSchema>;
export type Diagnosis = z.infer<typeof diagnosisSchema>;
export type Usage = z.infer<typeof usageSchema>;

const BRIEF_OUTPUT_CHARS = 1500;

/** As the lead gets it, who pays for every token. */
export const briefVerify = (verify: VerifyResult): VerifyResult => ({
  ...verify,
  output: verify.output && shortenFromStart(verify.output, BRIEF_OUTPUT_CHARS),
});

/** A failed `verify`, as a terminal would show it. */
export const describeVerify = (command: string, { exit_code, output }: VerifyResult): string =>
  `$ ${command}\n${output ?? ''}\n[exit code ${exit_code}]`;

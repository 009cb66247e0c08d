import { readFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';

const notesSchema = z.object({
  /** Submodules that are not checked out, and nested repositories' own git folders. */
  hidden: z.array(z.object({ path: z.string(), kind: z.enum(['submodule', 'history']) })),
  /** The signatures of the leftovers that we, `worktree_setup` or `verify` wrote. They are not work. */
  disposable: z.array(z.tuple([z.string(), z.string()])),
  /** What has been copied for it from outside the snapshot. `stamp` tells when the original has changed since. */
  copies: z.array(z.object({ from: z.string(), to: z.string(), stamp: z.number() })).default([]),
  /** The setup command that has run in it, and how often the lead had moved its task by then. */
  prepared: z.object({ setup: z.string(), leadMoves: z.number() }).optional(),
});

/** What we know of a task's folder besides its index. */
export type Notes = z.infer<typeof notesSchema>;

export const readNotes = (file: string): Notes => notesSchema.parse(JSON.parse(readFileSync(file, 'utf8')));

export const writeNotes = (file: string, notes: Notes): void =>
  writeFileAtomic.sync(file, JSON.stringify(notes), { fsync: false });

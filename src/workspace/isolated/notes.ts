import { readFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';

const notesSchema = z.object({
  /** Submodules that are not checked out, and nested repositories' own git folders. */
  hidden: z.array(z.object({ path: z.string(), kind: z.enum(['submodule', 'history']) })),
  /** The signatures of the leftovers that we, `worktree_setup` or `verify` wrote. They are not work. */
  disposable: z.array(z.tuple([z.string(), z.string()])),
});

/** What we know of a task's folder besides its index. */
export type Notes = z.infer<typeof notesSchema>;

export const readNotes = (file: string): Notes => notesSchema.parse(JSON.parse(readFileSync(file, 'utf8')));

export const writeNotes = (file: string, notes: Notes): void =>
  writeFileAtomic.sync(file, JSON.stringify(notes), { fsync: false });

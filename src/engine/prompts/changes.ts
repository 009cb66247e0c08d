import type { Run, Task } from '../../board/run';
import { showPath } from '../../workspace/git';
import { boundedPatch, type Patch } from '../../workspace/patch';
import { usersWorkspace } from '../measure/users-tree';
import type { Changes } from './task';

/** Small, since the last session may have overflowed. The worker can read the rest. */
const LIMITS = { maxChars: 30_000, maxFileChars: 10_000, maxFiles: 100 };

const textOf = (patches: Patch[]): string => patches.flatMap(({ files }) => files.map(({ text }) => text)).join('');

/** What a worker does not know of the files: others' edits and, in a new session, the task's own. */
export async function unknownChanges({ spec }: Run, { briefing, span }: Task): Promise<Changes> {
  const own = briefing.hasTask || !span || span.before === span.after ? [] : [span];
  if (own.length + briefing.outsideEdits.length === 0) return {};
  const { git } = await usersWorkspace(spec.cwd);
  const patchesOf = (spans: { before: string; after: string }[]): Promise<Patch[]> => {
    const limits = { ...LIMITS, maxChars: LIMITS.maxChars / spans.length };
    return Promise.all(spans.map(({ before, after }) => boundedPatch(git, { from: before, to: after }, limits)));
  };
  const outside = await patchesOf(briefing.outsideEdits);
  const files = new Set(outside.flatMap(({ changes }) => changes.map(({ path }) => showPath(path))));
  return {
    soFar: textOf(await patchesOf(own)),
    outside: { files: [...files].slice(0, LIMITS.maxFiles), diff: textOf(outside) },
  };
}

import { chmodSync } from 'node:fs';
import { applyToWorkingTree } from './apply';
import { type BytePath, onDisk } from './git';
import type { Span } from './meter';
import { pin, refName } from './repo';
import { lstat } from './scan';
import type { Workspace } from './snapshot';
import { commitTree } from './trees';

export type Undo = { conflicts: BytePath[] } | { keptAt: string };

/** Takes a span's changes out of the working tree. The tree as it was stays at the returned ref. */
export async function undoSpan(workspace: Workspace, runId: string, span: Span): Promise<Undo> {
  const { repo, git } = workspace;
  const { tree: current } = await workspace.snapshot({ keepIgnored: true });
  await pin(repo, runId, { undone: await commitTree(git, current, `Before the undo of run ${runId}`) });
  const modeOf = (path: BytePath): number | undefined => {
    const stats = lstat(repo.root, path);
    return stats?.isFile() ? stats.mode & 0o7777 : undefined;
  };
  // A mode that the user has set since is theirs.
  const ours = span.modes.filter(({ path, after }) => (modeOf(path) ?? after) === after);
  const { conflicts } = await applyToWorkingTree(git, { current, from: span.after, to: span.before });
  if (conflicts.length > 0) return { conflicts };
  for (const { path, before } of ours) if (modeOf(path) !== undefined) chmodSync(onDisk(repo.root, path), before);
  return { keptAt: refName(runId, 'undone') };
}

import { chmodSync } from 'node:fs';
import { writeTree } from './apply';
import { type BytePath, onDisk } from './git';
import { emptySpan, extendSpan, type Span } from './meter';
import { replayChanges } from './replay';
import { pin } from './repo';
import { lstat } from './scan';
import type { Workspace } from './snapshot';
import { type BlobChange, commitTree, diffTrees, isSameBlob, pathsOf, reversed } from './trees';

export interface UndoRequest {
  /** Each turn's own, oldest first. */
  spans: Span[];
  /** Whether a path is to be taken back. */
  takes(path: BytePath): boolean;
  /** Where the tree as it was is kept, if anything is taken out. */
  keepAs: { prefix: string; name: string };
}

export type Undo = { conflicts: BytePath[] } | { undone?: Span; absent: BytePath[] };

/** Takes these turns out of the working tree, whole or not at all. `absent` has the paths whose change is not there. */
export async function undoSpans(workspace: Workspace, { spans, takes, keepAs }: UndoRequest): Promise<Undo> {
  const { repo, git } = workspace;
  const diffs = await Promise.all(spans.map(({ before, after }) => diffTrees(git, before, after)));
  const changes = joinChanges(diffs.flat().filter(({ path }) => takes(path)));
  const paths = new Set(pathsOf(changes));
  const { tree, skipped } = await workspace.snapshot({ keepIgnored: true, include: [...paths] });
  const replay = await replayChanges(git, tree, changes.toReversed().map(reversed));
  if (replay.conflicts.length > 0) return { conflicts: replay.conflicts };

  const modeOf = (path: BytePath): number | undefined => {
    const stats = lstat(repo.root, path);
    return stats?.isFile() ? stats.mode & 0o7777 : undefined;
  };
  // A mode that the user has set since is theirs.
  const modes = spans
    .reduce(extendSpan, emptySpan(tree))
    .modes.filter(({ path, after }) => takes(path) && (modeOf(path) ?? after) === after);
  const hasChmod = modes.some(({ path, before }) => (modeOf(path) ?? before) !== before);
  for (const path of replay.changed) paths.delete(path);
  const absent = [...paths];
  if (replay.changed.length === 0 && !hasChmod) return { absent };

  const keep = async (): Promise<void> => {
    const kept = await commitTree(git, tree, 'Before an undo');
    await pin(repo, keepAs.prefix, { [keepAs.name]: kept, [`${keepAs.name}-to`]: replay.tree });
  };
  const { conflicts } = await writeTree(git, { tree, leftOut: Object.keys(skipped) }, replay.tree, keep);
  if (conflicts.length > 0) return { conflicts };
  for (const { path, before } of modes) if (modeOf(path) !== undefined) chmodSync(onDisk(repo.root, path), before);
  return { undone: { ...emptySpan(tree), after: replay.tree }, absent };
}

/** Changes to a path that nobody came between are one change, or none if they cancel out. */
export function joinChanges(changes: BlobChange[]): BlobChange[] {
  const joined: BlobChange[] = [];
  const latest = new Map<BytePath, BlobChange>();
  for (const { path, from, to } of changes) {
    const last = latest.get(path);
    if (last && isSameBlob(last.to, from)) last.to = to;
    else {
      const change = { path, from, to };
      joined.push(change);
      latest.set(path, change);
    }
  }
  return joined.filter(({ from, to }) => !isSameBlob(from, to));
}

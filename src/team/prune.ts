import { existsSync, rmSync } from 'node:fs';
import { selectRunsBefore } from '../store/queries';
import { runDir } from '../store/run-files';
import { findRepo, unpin } from '../workspace/repo';
import { liveOwner, statusOf } from './ownership';
import { loadRun, type Project } from './project';

/** Removes closed runs that have not changed since `beforeMs`, with their transcripts and refs. Open ones stay. */
export async function prune(
  project: Project,
  beforeMs: number,
  dryRun: boolean,
): Promise<{ removed: string[]; kept: string[] }> {
  const removed: string[] = [];
  const kept: string[] = [];
  for (const { id, mode, status, owner } of selectRunsBefore(project.db, beforeMs)) {
    const isOpen = status === 'running' || status === 'needs_lead';
    const isDeadCall = isOpen && mode === 'direct' && statusOf(project, id) === 'interrupted';
    // The record is all that says where such a folder is.
    const hasFolder = (): boolean =>
      [...loadRun(project, id).tasks.values()].some(({ worktree, keptAt }) => existsSync(worktree ?? keptAt ?? ''));
    const isInUse = (isOpen && !isDeadCall) || (owner && liveOwner(project, id)) || (mode !== 'direct' && hasFolder());
    (isInUse ? kept : removed).push(id);
  }
  if (dryRun) return { removed, kept };
  const repo = await findRepo(project.root);
  if (!('reason' in repo)) await unpin(repo, removed);
  for (const id of removed) rmSync(runDir(id), { recursive: true, force: true });
  project.log.transaction(() => {
    for (const id of removed) project.log.remove(id);
  });
  if (removed.length > 0) project.db.exec('VACUUM');
  return { removed, kept };
}

import { existsSync, rmSync } from 'node:fs';
import { cachesDir } from '../config/project';
import { type RunRow, selectRunsBefore } from '../store/queries';
import { runDir } from '../store/run-files';
import { trashDir } from '../workspace/isolated/trash';
import { findRepo, unpin } from '../workspace/repo';
import { liveOwner } from './ownership';
import { decisionLock, loadRun, type Project, unlessNewer } from './project';

/** Removes closed runs that have not changed since `beforeMs`, with their transcripts and refs. Open ones stay. */
export async function prune(
  project: Project,
  beforeMs: number,
  dryRun: boolean,
): Promise<{ removed: string[]; kept: string[] }> {
  const removed: string[] = [];
  const kept: string[] = [];
  for (const row of selectRunsBefore(project.db, beforeMs)) {
    const isNeeded = unlessNewer(() => isInUse(project, row)) ?? true;
    (isNeeded ? kept : removed).push(row.id);
  }
  if (dryRun) return { removed, kept };
  const repo = await findRepo(project.root);
  if (!('reason' in repo)) await unpin(repo, removed);
  for (const folder of removed.flatMap((id) => [runDir(id), decisionLock(project, id)]))
    rmSync(folder, { recursive: true, force: true });
  project.log.transaction(() => {
    for (const id of removed) project.log.remove(id);
  });
  if (selectRunsBefore(project.db, Number.MAX_SAFE_INTEGER).length === 0)
    rmSync(cachesDir(project.root), { recursive: true, force: true });
  rmSync(trashDir(), { recursive: true, force: true, maxRetries: 2 });
  if (removed.length > 0) {
    project.db.exec('VACUUM');
    project.db.checkpoint();
  }
  return { removed, kept };
}

function isInUse(project: Project, { id, mode, status, owner }: RunRow): boolean {
  if (owner && liveOwner(project, id)) return true;
  // Without its owner a direct call is over, whether or not it was closed.
  if (mode === 'direct') return false;
  if (status === 'running' || status === 'needs_lead') return true;
  // The record is all that says where such a folder is.
  return [...loadRun(project, id).tasks.values()].some(({ folder }) => existsSync(folder.path ?? folder.keptAt ?? ''));
}

// A project's store is found by the project's path. These recognise a project that has been moved or renamed.

import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { holds } from '../config/paths';
import { projectDir, projectsDir } from '../config/project';
import type { Store } from '../engine/journal';
import type { Database } from '../store/database';
import { hasAnyRun } from '../store/queries';

const MARK_FILE = 'folder';

/** A folder keeps this through a rename. A copy, or a new folder at the same path, has another. */
function identityOf(folder: string): string {
  const { dev, ino, birthtimeMs } = statSync(folder);
  // Numbers are used again, so without a time of birth they prove nothing.
  return `${dev} ${ino} ${birthtimeMs || folder}`;
}

const readIfThere = (file: string): string => (existsSync(file) ? readFileSync(file, 'utf8') : '');

/** Notes beside its store which folder the project is. */
export function markFolder(root: string): void {
  const file = join(projectDir(root), MARK_FILE);
  try {
    if (readIfThere(file) !== identityOf(root)) writeFileSync(file, identityOf(root));
  } catch {
    // Its refs can still tell.
  }
}

/**
 * The folder of the store that this project had at another path. It is the same folder on disk or, after a move to
 * another disk, holds the refs of runs whose project is gone.
 */
export function findFormerStore(
  root: string,
  allProjects: () => (Pick<Store, 'root'> & { db: Database })[],
): string | undefined {
  if (!existsSync(root) || !existsSync(projectsDir())) return undefined;
  const identity = identityOf(root);
  const stores = readdirSync(projectsDir()).map((name) => join(projectsDir(), name));
  const isMarked = stores.some((store) => readIfThere(join(store, MARK_FILE)) === identity);
  const runIds = pinnedRuns(root);
  if (!isMarked && runIds.length === 0) return undefined;

  // Where the old path is still this very folder, as through a bind mount, nothing has moved.
  const candidates = allProjects().filter(
    (project) => !existsSync(project.root) || identityOf(project.root) !== identity,
  );
  const found = candidates.find(
    ({ root: former, db }) =>
      readIfThere(join(dirname(db.file), MARK_FILE)) === identity || (!existsSync(former) && hasAnyRun(db, runIds)),
  );
  return found && dirname(found.db.file);
}

function pinnedRuns(root: string): string[] {
  const loose = join(root, '.git', 'refs', 'ccg');
  const packed = readIfThere(join(root, '.git', 'packed-refs')).match(/(?<= refs\/ccg\/)\w+/g) ?? [];
  return [...new Set([...(existsSync(loose) ? readdirSync(loose) : []), ...packed])];
}

/** Where a run's folder is now. */
export function relocate(cwd: string, root: string, formerRoots: string[]): string {
  if (formerRoots.length === 0) return cwd;
  // A project may have moved into, or out of, a folder that it had been in, so the closest fit decides.
  const [then] = [root, ...formerRoots].filter((known) => holds(known, cwd)).sort((a, b) => b.length - a.length);
  return then ? join(root, relative(then, cwd)) : cwd;
}

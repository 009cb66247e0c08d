import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { selfAndAncestors, stateDir } from './paths';

/** The top of the git working tree that holds a folder, or else the folder itself. */
export function projectRoot(folder: string): string {
  return selfAndAncestors(folder).find((candidate) => existsSync(join(candidate, '.git'))) ?? folder;
}

export const projectsDir = (): string => join(stateDir(), 'projects');

/** Where a project's store and snapshot cache are, outside the project. */
export function projectDir(root: string): string {
  const hash = createHash('sha256').update(root).digest('hex').slice(0, 12);
  return join(
    projectsDir(),
    `${basename(root)
      .replace(/[^\w-]/g, '')
      .slice(0, 30)}-${hash}`,
  );
}

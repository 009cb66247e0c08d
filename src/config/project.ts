import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { selfAndAncestors, stateDir } from './paths';

/** The top of the git working tree that holds a folder, or else the folder itself. */
export function projectRoot(folder: string): string {
  return selfAndAncestors(folder).find((candidate) => existsSync(join(candidate, '.git'))) ?? folder;
}

export const projectsDir = (): string => join(stateDir(), 'projects');

/** A name for a project that suits a file. */
export function projectKey(root: string): string {
  const hash = createHash('sha256').update(root).digest('hex').slice(0, 12);
  const name = basename(root).replace(/[^\w-]/g, '');
  return `${name.slice(0, 30)}-${hash}`;
}

/** Where a project's store and snapshot cache are, outside the project. */
export const projectDir = (root: string): string => join(projectsDir(), projectKey(root));

/** Where sandboxed commands keep a project's build caches. */
export const cachesDir = (root: string): string => join(stateDir(), 'caches', projectKey(root));

/** The main repository's git folder, where `folder` is in a linked worktree. A sandbox may leave its refs writable. */
export function sharedGitDirs(folder: string): string[] {
  const link = join(projectRoot(folder), '.git');
  if (!statSync(link, { throwIfNoEntry: false })?.isFile()) return [];
  const gitDir = resolve(dirname(link), readFileSync(link, 'utf8').replace('gitdir:', '').trim());
  return [basename(dirname(gitDir)) === 'worktrees' ? dirname(dirname(gitDir)) : gitDir];
}

import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { posix, relative, sep } from 'node:path';
import { privatePaths } from '../config/key-files';
import { holds } from '../config/paths';
import { type BytePath, toBytePath } from './git';

/** Which of a repository's files a snapshot may take. */
export interface Bounds {
  /** Files and folders that are never read, whether git tracks them or not. */
  privatePaths: BytePath[];
  /** Pathspecs for the untracked files that count. With none, all do. */
  untracked: string[];
}

export const NO_BOUNDS: Bounds = { privatePaths: [], untracked: [] };

export const isUnder = (path: BytePath, folder: BytePath): boolean => path === folder || path.startsWith(`${folder}/`);

export const isPrivatePath = ({ privatePaths }: Bounds, path: BytePath): boolean =>
  privatePaths.some((folder) => isUnder(path, folder));

const realHome = (): string => (existsSync(homedir()) ? realpathSync.native(homedir()) : homedir());

export const checkoutOf = (root: string, cwd: string): string | undefined =>
  [root, cwd].find((folder) => !holds(folder, realHome()));

export function boundsOf(root: string, cwd: string): Bounds {
  const inRepo = (path: string): string => relative(root, path).replaceAll(sep, '/');
  const inside = privatePaths()
    .filter(existsSync)
    .map((path) => realpathSync.native(path))
    .filter((path) => holds(root, path) && !holds(path, cwd));
  const bounds = { privatePaths: [...new Set(inside)].map((path) => toBytePath(inRepo(path))), untracked: [] };
  const home = realHome();
  if (!holds(root, home)) return bounds;

  // In a repository of dotfiles, all that the user owns is untracked: every program's keys among it.
  if (!holds(cwd, home)) return { ...bounds, untracked: [`:(literal)${inRepo(cwd)}`] };
  const hidden = posix.join(inRepo(home), '.*');
  return { ...bounds, untracked: [`:(exclude,glob)${hidden}`, `:(exclude,glob)${hidden}/**`] };
}

import { homedir } from 'node:os';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';

export function stateDir(): string {
  return resolve(expandHome(process.env.CCG_HOME || '~/.ccg-mcp'));
}

export const configFile = (): string => join(stateDir(), 'config.toml');

export const backupDir = (): string => join(stateDir(), 'backups');

export const trustedDir = (): string => join(stateDir(), 'trusted');

/** No shell stands between the user and us, so `~` is ours to expand. */
export function expandHome(path: string): string {
  return /^~(?:$|[/\\])/.test(path) ? join(homedir(), path.slice(1)) : path;
}

/** A folder and each one above it, nearest first. */
export function selfAndAncestors(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...selfAndAncestors(parent)];
}

/** Whether a path is this folder, or lies below it. */
export function holds(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return !isAbsolute(way) && way.split(sep)[0] !== '..';
}

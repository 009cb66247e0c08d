import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';

export function stateDir(): string {
  return resolve(expandHome(process.env.CCG_HOME || '~/.ccg-mcp'));
}

export const configFile = (): string => join(stateDir(), 'config.toml');

/** The installed package, with its skills and prompts. Every bundle is one folder below it. */
export const packageDir = (): string => join(__dirname, '..');

/** No shell stands between the user and us, so `~` is ours to expand. */
export function expandHome(path: string): string {
  return /^~(?:$|[/\\])/.test(path) ? join(homedir(), path.slice(1)) : path;
}

/** A folder and each one above it, nearest first. */
export function selfAndAncestors(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...selfAndAncestors(parent)];
}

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

import { accessSync, constants, realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Failure, invalidInput } from '../base/failure';
import { expandHome } from '../config/paths';

/** The real path of the folder that `cd` names. */
export function resolveFolder(cd: string): string | Failure {
  const path = resolve(expandHome(cd));
  try {
    accessSync(path, constants.R_OK | constants.X_OK);
    if (statSync(path).isDirectory()) return realpathSync.native(path);
  } catch {
    // Refused below.
  }
  return invalidInput(`cd: ${path} is not a folder that can be opened. Pass the project's absolute path.`);
}

/** Codex says nothing about an image that it cannot read. */
export function checkImage(path: string): Failure | undefined {
  try {
    accessSync(path, constants.R_OK);
    const stats = statSync(path);
    if (stats.isFile() && stats.size > 0) return undefined;
  } catch {
    // Refused below.
  }
  return invalidInput(
    `image: ${path} is missing, empty or unreadable. Pass a file's path, absolute or relative to cd.`,
  );
}

export const resolveImage = (path: string, cwd: string): string => resolve(cwd, expandHome(path));

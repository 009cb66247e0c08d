import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';

/** Copies this system's native libraries, which no bundle can hold, into a folder's `node_modules`. */
export function copyNatives(folder) {
  for (const scope of ['node_modules/@libsql', 'node_modules/@koromix'].filter(existsSync))
    cpSync(scope, join(folder, scope), { recursive: true });
}

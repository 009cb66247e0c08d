// Deleting a large folder keeps a disk busy for seconds, which no run should wait for.
import { accessSync, constants, lstatSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { v4 as uuid } from 'uuid';
import { within } from '../../base/timers';
import { stateDir } from '../../config/paths';
import { capture } from '../../process/capture';

const PATIENCE_MS = 200;
const TIMEOUT_MS = 1_800_000;

export const trashDir = (): string => join(stateDir(), 'trash');

/** Returns where the rest is, if a folder in it is closed to us. Otherwise the deletion may go on after we have exited. */
export async function throwAway(folder: string): Promise<string | undefined> {
  const binned = process.platform === 'win32' ? undefined : moveToTrash(folder);
  if (!binned) {
    return rm(folder, { recursive: true, force: true, maxRetries: 2 }).then(
      () => undefined,
      () => folder,
    );
  }
  const options = { cwd: '/', env: { PATH: `/bin:${process.env.PATH}` }, timeoutMs: TIMEOUT_MS };
  await within(PATIENCE_MS, capture({ file: 'rm', args: ['-rf', '--', binned] }, options));
  return undefined;
}

/** Only a folder that can be deleted whole goes there. */
function moveToTrash(folder: string): string | undefined {
  try {
    if (!lstatSync(folder).isDirectory()) return undefined;
    const folders = [folder];
    for (const path of folders) {
      accessSync(path, constants.R_OK | constants.W_OK | constants.X_OK);
      for (const entry of readdirSync(path, { withFileTypes: true }))
        if (entry.isDirectory()) folders.push(join(path, entry.name));
    }
    const binned = join(trashDir(), uuid());
    mkdirSync(trashDir(), { recursive: true, mode: 0o700 });
    renameSync(folder, binned);
    return binned;
  } catch {
    return undefined;
  }
}

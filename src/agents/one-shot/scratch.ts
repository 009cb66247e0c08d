import { copyFileSync, lstatSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { v4 as uuid } from 'uuid';
import { stateDir } from '../../config/paths';
import type { Launch } from './adapter';

const ROOM_BYTES = 32 * 1024;

/**
 * A private folder for one process. The state folder comes first, since sandboxed workers may write in the system's
 * temp folder. Its path has no comma, at which the CLIs split their arguments.
 */
export function createScratchDir(): string {
  const preferred = join(stateDir(), 'tmp');
  const folder = join(preferred, `turn-${uuid().slice(0, 8)}`);
  if (!preferred.includes(',')) {
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      // A full disk can still hold a folder.
      writeFileSync(join(folder, 'room'), Buffer.alloc(ROOM_BYTES));
      rmSync(join(folder, 'room'));
      return folder;
    } catch {
      removeScratchDir(folder); // A call must work without the state folder.
    }
  }
  return mkdtempSync(join(tmpdir(), 'ccg-turn-'));
}

/** For a sandbox's commands. A Unix socket's whole path must fit in about 100 bytes, so a short one comes first. */
export function createTempDir(scratchDir: string): string {
  try {
    return realpathSync.native(mkdtempSync(join(tmpdir(), 'ccg-')));
  } catch {
    return mkdtempSync(join(scratchDir, 't'));
  }
}

export function writeLaunchFiles({ files = {}, folders = [] }: Pick<Launch, 'files' | 'folders'>): void {
  for (const folder of folders)
    if (!lstatSync(folder, { throwIfNoEntry: false })) mkdirSync(folder, { recursive: true });
  for (const [path, content] of Object.entries(files)) {
    if (typeof content === 'string') writeFileSync(path, content);
    else copyFileSync(content.copyOf, path);
  }
}

export function removeScratchDir(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true, maxRetries: 2 });
  } catch {
    // A file that Windows still holds open is no reason to lose the answer.
  }
}

import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stateDir } from '../config/paths';
import type { Launch } from './adapter';

/**
 * A private folder for one process. The state folder comes first, since sandboxed workers may write in the system's
 * temp folder. Its path has no comma, at which the CLIs split their arguments.
 */
export function createScratchDir(): string {
  const preferred = join(stateDir(), 'tmp');
  if (!preferred.includes(',')) {
    try {
      mkdirSync(preferred, { recursive: true, mode: 0o700 });
      return mkdtempSync(join(preferred, 'turn-'));
    } catch {
      // A call must work without the state folder.
    }
  }
  return mkdtempSync(join(tmpdir(), 'ccg-turn-'));
}

export function writeLaunchFiles({ files = {} }: Launch): void {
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

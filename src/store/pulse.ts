import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runDir } from './run-files';

/** Its time says until when a turn's owner lived. What changed later is not known to be the worker's. */
export const pulseFile = (runId: string): string => join(runDir(runId), 'pulse');

export function pulse(runId: string): void {
  try {
    mkdirSync(runDir(runId), { recursive: true, mode: 0o700 });
    writeFileSync(pulseFile(runId), '\n', { mode: 0o600, flag: existsSync(pulseFile(runId)) ? 'r+' : 'w' });
  } catch {
    // Then less is known after a crash, and less is undone.
  }
}

export const lastPulseMs = (runId: string): number =>
  statSync(pulseFile(runId), { throwIfNoEntry: false })?.mtimeMs ?? 0;

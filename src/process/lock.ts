import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { v4 as uuid } from 'uuid';
import { abortFailure, FailureError } from '../base/failure';
import { identify, isRunning } from './identity';

const RETRY_MS = 20;
const WAIT_LIMIT_MS = 60_000;

/**
 * Runs `work` while no other process or call holds the lock that `folder` stands for. Each comer leaves its name there
 * and then looks for others', so a holder that has died is simply passed over. With a signal, it waits until that aborts.
 */
export async function withLock<T>(folder: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  const own = join(folder, `${identify(process.pid)}+${uuid()}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (let waitedMs = 0; !tryLock(own); waitedMs += RETRY_MS) {
    if (signal?.aborted) throw new FailureError(abortFailure(signal));
    if (!signal && waitedMs > WAIT_LIMIT_MS)
      throw new FailureError('Another ccg-mcp process is still at work on this. Try again.');
    await sleep(RETRY_MS * (0.5 + Math.random()));
  }
  try {
    return await work();
  } finally {
    rmSync(own, { force: true });
  }
}

function tryLock(own: string): boolean {
  writeFileSync(own, '');
  const isFree = liveRivalsOf(own).length === 0;
  if (!isFree) rmSync(own);
  return isFree;
}

/** The other files beside `own` that running processes have left there, each named `IDENTITY+…`. It removes the rest. */
export function liveRivalsOf(own: string): string[] {
  const others = readdirSync(dirname(own))
    .filter((name) => name !== basename(own))
    .map((name) => join(dirname(own), name));
  const live = others.filter((file) => isRunning(basename(file).split('+')[0] ?? ''));
  for (const file of others) if (!live.includes(file)) rmSync(file, { force: true });
  return live;
}

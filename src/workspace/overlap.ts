import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { v4 as uuid } from 'uuid';
import { identify } from '../process/identity';
import { liveRivalsOf, withLock } from '../process/lock';

/**
 * Announces some work to the others that use this folder, in any server. The returned function withdraws it, and tells
 * whether another was there at any time.
 */
export function announce(folder: string): () => boolean {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const own = join(folder, `${identify(process.pid)}+${uuid()}`);
  writeFileSync(own, '');
  for (const other of liveRivalsOf(own)) {
    for (const file of [own, other].filter(existsSync)) writeFileSync(file, 'overlapped');
  }
  return () => {
    const overlapped = existsSync(own) && readFileSync(own).length > 0;
    rmSync(own, { force: true });
    return overlapped;
  };
}

const POLL_MS = 50;

/**
 * Runs a check beside the project's others. They may want the same port or database, so if there were any and the
 * result `isSuspect`, it runs again, alone.
 */
export async function withoutClash<Result>(
  folder: string,
  signal: AbortSignal,
  check: () => Promise<Result>,
  isSuspect: (result: Result) => boolean,
): Promise<Result> {
  const [door, running] = [join(folder, 'door'), join(folder, 'running')];
  // A call must work without the state folder.
  const withdraw = await withLock(door, async () => announce(running), signal).catch(() => () => false);
  let wasOverlapped = false;
  const first = await check().finally(() => {
    wasOverlapped = withdraw();
  });
  if (!wasOverlapped || !isSuspect(first)) return first;

  async function checkAlone(): Promise<Result> {
    while (liveRivalsOf(join(running, 'none')).length > 0 && !signal.aborted) await sleep(POLL_MS);
    return check();
  }
  return withLock(door, checkAlone, signal);
}

import { readFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { findProcess } from './table';

const IS_WINDOWS = process.platform === 'win32';
const BOOT_TOLERANCE_S = 120;

/** Linux counts start times from the boot, so they repeat after a restart. Elsewhere they are dates. */
export function bootId(): string {
  return process.platform === 'linux' ? readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').slice(0, 8) : '';
}

const bootTimeS = (): number => Math.round(Date.now() / 1000 - uptime());

/** Names a process in a way that a later one with the same pid does not match. Windows tells only the boot. */
export function identify(pid: number): string {
  return `${pid}-${IS_WINDOWS ? bootTimeS() : findProcess(pid)?.started}-${bootId()}`;
}

export function isRunning(identity: string): boolean {
  const [pid = 0, started = 0] = identity.split('-').map(Number);
  if (!IS_WINDOWS) return findProcess(pid) !== undefined && identify(pid) === identity;
  try {
    return Math.abs(started - bootTimeS()) < BOOT_TOLERANCE_S && process.kill(pid, 0);
  } catch {
    return false;
  }
}

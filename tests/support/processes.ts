import { readFileSync } from 'node:fs';
import { listProcesses } from '../../src/process/table';

/** The live processes whose command line has `text`. It sees into sandboxes, whose own pids mean nothing outside. */
export function processesWith(text) {
  return listProcesses().filter(({ pid }) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ').includes(text);
    } catch {
      return false;
    }
  });
}

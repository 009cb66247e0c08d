import { spawnSync } from 'node:child_process';
import { searchProcesses } from '../../src/process/table';

export const childrenOf = (pid) => searchProcesses((table) => table.filter(({ parent }) => parent === pid));

/**
 * The live processes whose command line has `text`. It sees into sandboxes, whose own pids mean nothing outside. Where
 * processes cannot be listed it throws, so that "none is left" is never true for want of looking.
 */
export function processesWith(text) {
  const rows = list(['-A']);
  if (!rows.some(({ pid }) => pid === process.pid)) throw new Error('ps does not list this process.');
  return rows.filter(({ state, command }) => !state.startsWith('Z') && command.includes(text));
}

/** While a process changes its program, ps shows only its name, as it does for kernel threads, which have no memory. */
const isBetweenPrograms = ({ memory, command }) => memory > 0 && /^\[.*\]$/.test(command);

function list(selection, looksLeft = 50) {
  const args = [...selection, '-ww', '-o', 'pid=,vsz=,stat=,args='];
  const { stdout, error } = spawnSync('ps', args, { encoding: 'utf8', maxBuffer: 1e9 });
  if (error) throw error;
  const rows = [...stdout.matchAll(/^ *(\d+) +(\d+) +(\S+) +(.*)$/gm)].map(([, pid, memory, state, command]) => ({
    pid: Number(pid),
    memory: Number(memory),
    state,
    command,
  }));
  const unread = rows.filter(isBetweenPrograms).map(({ pid }) => pid);
  if (unread.length === 0 || looksLeft === 0) return rows;
  return [...rows.filter(({ pid }) => !unread.includes(pid)), ...list(['-p', unread.join()], looksLeft - 1)];
}

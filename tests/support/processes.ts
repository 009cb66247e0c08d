import { execFileSync } from 'node:child_process';

/**
 * The live processes whose command line has `text`. It sees into sandboxes, whose own pids mean nothing outside. Where
 * processes cannot be listed it throws, so that "none is left" is never true for want of looking.
 */
export function processesWith(text) {
  const table = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,stat=,args='], { encoding: 'utf8', maxBuffer: 1e9 });
  const rows = [...table.matchAll(/^ *(\d+) +(\S+) +(.*)$/gm)].map(([, pid, state, command]) => ({
    pid: Number(pid),
    state,
    command,
  }));
  if (!rows.some(({ pid }) => pid === process.pid)) throw new Error('ps does not list this process.');
  return rows.filter(({ state, command }) => !state.startsWith('Z') && command.includes(text));
}

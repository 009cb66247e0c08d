import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

export interface ProcessInfo {
  pid: number;
  parent: number;
  /** The pid that leads its session. macOS does not tell, so there it is that of its group. */
  leader: number;
  /** Orders processes by age and tells a process from a later one with its pid. The unit depends on the system. */
  started: number;
}

const IS_LINUX = process.platform === 'linux';

/** Every live process. Zombies are left out: they run nothing, and no signal removes them. */
export function listProcesses(): ProcessInfo[] {
  if (!IS_LINUX) return runPs(['-A']);
  return readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) && findProcess(Number(name))) || []);
}

export function findProcess(pid: number): ProcessInfo | undefined {
  if (!IS_LINUX) return runPs(['-p', String(pid)])[0];
  const stat = readProcFile(pid, 'stat');
  // The name in parentheses may itself hold spaces and parentheses.
  const [state, parent, _group, session, ...rest] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!state || state === 'Z') return undefined;
  return { pid, parent: Number(parent), leader: Number(session), started: Number(rest[15]) };
}

/** Whether a process was started with `NAME=value`. Only Linux tells. */
export function hasVariable(pid: number, assignment: string): boolean {
  return IS_LINUX && readProcFile(pid, 'environ').split('\0').includes(assignment);
}

export function runPs(selection: string[]): ProcessInfo[] {
  const args = [...selection, '-o', 'pid=,ppid=,pgid=,stat=,lstart='];
  const { stdout } = spawnSync('/bin/ps', args, {
    encoding: 'utf8',
    env: { ...process.env, LC_ALL: 'C' },
    maxBuffer: Infinity,
  });
  return (stdout ?? '').split('\n').flatMap((line) => {
    const [pid, parent, group, state, ...date] = line.trim().split(/\s+/);
    if (!state || state.startsWith('Z')) return [];
    return { pid: Number(pid), parent: Number(parent), leader: Number(group), started: Date.parse(date.join(' ')) };
  });
}

function readProcFile(pid: number, name: string): string {
  try {
    // Node reads this encoding in one native call, and every turn's end reads a file for each process.
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return ''; // It has just ended, or belongs to another user.
  }
}

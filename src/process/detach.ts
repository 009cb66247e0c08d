import { spawnProgram } from './spawn';
import type { Command } from './windows';

/** Starts a process that outlives us and our terminal. Returns its pid, or undefined when it could not start. */
export function startDetached(command: Command, cwd: string, env: Record<string, string>): number | undefined {
  const child = spawnProgram(command, { cwd, env: { ...process.env, ...env }, detached: true, stdio: 'ignore' });
  if (child instanceof Promise) return undefined;
  child.unref();
  return child.pid;
}

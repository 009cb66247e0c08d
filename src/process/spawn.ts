import type { ChildProcess, SpawnOptions } from 'node:child_process';
import spawn from 'cross-spawn';
import type { Command } from './windows';

export type Child = ChildProcess & { pid: number };

/** The running process, or else why it could not start. Node throws some of those reasons, and emits the others. */
export function spawnProgram({ file, args }: Command, options: SpawnOptions): Child | Promise<string> {
  try {
    const child = spawn(file, args, { windowsHide: true, ...options });
    const fault = new Promise<string>((resolve) => child.on('error', ({ message }) => resolve(message)));
    return child.pid === undefined ? fault : (child as Child);
  } catch (error) {
    return Promise.resolve((error as Error).message);
  }
}

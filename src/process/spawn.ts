import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import crossSpawn from 'cross-spawn';
import type { Command } from './windows';

export type Child = ChildProcess & { pid: number };

/** The running process, or else why it could not start. Node throws some of those reasons, and emits the others. */
export function spawnProgram({ file, args }: Command, options: SpawnOptions): Child | Promise<string> {
  // The library quotes for Windows' batch files. It would take a shell's exit code 1 for a missing program.
  const start = options.shell ? spawn : crossSpawn;
  try {
    const child = start(file, args, { windowsHide: true, ...options });
    const fault = new Promise<string>((resolve) => child.on('error', ({ message }) => resolve(message)));
    return child.pid === undefined ? fault : (child as Child);
  } catch (error) {
    return Promise.resolve((error as Error).message);
  }
}

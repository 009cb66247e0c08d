import type { ChildProcess } from 'node:child_process';
import { spawnProgram } from './spawn';
import type { Command, Environment } from './windows';

const MAX_OUTPUT_BYTES = 512 * 1024 * 1024;
const GRACE_MS = 1000;

export interface CaptureOptions {
  cwd?: string;
  /** The whole environment. */
  env: Environment;
  input?: string | Uint8Array;
  timeoutMs: number;
}

export interface Captured {
  /** Undefined when it could not start, was killed or ran out of time. */
  code: number | undefined;
  stdout: Buffer;
  stderr: string;
}

/** Runs a short helper program, such as git, to its end. If we exit first it is left to finish, and so leaves no lock. */
export async function capture(command: Command, { cwd, env, input, timeoutMs }: CaptureOptions): Promise<Captured> {
  const child = spawnProgram(command, { cwd, env });
  if (child instanceof Promise) return { code: undefined, stdout: Buffer.alloc(0), stderr: await child };

  const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  let stoppedFor: string | undefined;
  let bytes = 0;
  const stop = (reason: string): void => {
    stoppedFor ??= reason;
    child.kill();
    setTimeout(() => child.kill('SIGKILL'), GRACE_MS).unref();
    // A process that it started may hold the pipes.
    for (const stream of [child.stdout, child.stderr]) stream?.destroy();
  };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name]?.on('data', (chunk: Buffer) => {
      output[name].push(chunk);
      bytes += chunk.length;
      if (bytes > MAX_OUTPUT_BYTES) stop('It printed more than 512 MiB');
    });
  }
  child.stdin?.on('error', () => {}).end(input);

  const timer = setTimeout(() => stop(`It timed out after ${timeoutMs / 1000} s`), timeoutMs);
  const ending = await endOf(child);
  clearTimeout(timer);
  const outcome = stoppedFor ?? ending;
  const stdout = Buffer.concat(output.stdout);
  if (typeof outcome === 'string') return { code: undefined, stdout, stderr: outcome };
  return { code: outcome, stdout, stderr: Buffer.concat(output.stderr).toString() };
}

/** Runs a program on the user's own terminal. Returns whether it succeeded. */
export async function runOnTerminal(command: Command): Promise<boolean> {
  const child = spawnProgram(command, { stdio: 'inherit', windowsHide: false });
  return !(child instanceof Promise) && (await endOf(child)) === 0;
}

/** Its exit code, or why it has none. */
function endOf(child: ChildProcess): Promise<number | string> {
  return new Promise((resolve) => {
    child.on('close', (code, signal) => resolve(code ?? `It was killed with ${signal}`));
  });
}

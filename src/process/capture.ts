import { execa } from 'execa';
import type { Command, Environment } from './windows';

const MAX_OUTPUT_BYTES = 512 * 1024 * 1024;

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

/** Runs a short helper program, such as git, to its end. */
export async function capture(
  { file, args }: Command,
  { cwd, env, input, timeoutMs }: CaptureOptions,
): Promise<Captured> {
  const result = await execa(file, args, {
    cwd,
    env,
    extendEnv: false,
    input: input ?? '',
    timeout: timeoutMs,
    forceKillAfterDelay: 1000,
    encoding: 'buffer',
    stripFinalNewline: false,
    maxBuffer: MAX_OUTPUT_BYTES,
    // A helper that is left to finish leaves no lock or half-written file behind.
    cleanup: false,
    windowsHide: true,
    reject: false,
  });
  const code = result.timedOut || result.isMaxBuffer ? undefined : result.exitCode;
  const stderr = code === undefined ? describeStop(result) : Buffer.from(result.stderr).toString();
  return { code, stdout: Buffer.from(result.stdout ?? []), stderr };
}

/** Runs a program on the user's own terminal. Returns whether it succeeded. */
export async function runOnTerminal({ file, args }: Command): Promise<boolean> {
  return !(await execa(file, args, { stdio: 'inherit', reject: false })).failed;
}

/** Execa's own message goes on to repeat the whole command line. */
function describeStop({
  originalMessage,
  shortMessage = '',
}: {
  originalMessage?: string;
  shortMessage?: string;
}): string {
  return originalMessage || (shortMessage.split(/ \(|: /)[0] ?? '');
}

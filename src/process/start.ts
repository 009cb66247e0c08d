import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { execa } from 'execa';
import { v4 as uuid } from 'uuid';
import { type LineHandlers, LineSplitter } from '../base/lines';
import { within } from '../base/timers';
import { findProcess } from './table';
import { MARK_VARIABLE, type StopSignal, stopTree, type TreeRoot } from './tree';
import type { Command, Environment } from './windows';

export const MAX_LINE_BYTES = 8 * 1024 * 1024;
const MAX_STDERR_LINE_BYTES = 64 * 1024;
/** How long to read on after the tree has gone. Only a holder of the pipes that escaped us makes this elapse. */
const DRAIN_MS = 200;

export interface ProcessSpec extends Command {
  cwd: string;
  /** The whole environment: nothing is inherited. */
  env: Environment;
  /** `file` is a command line for the system's shell. */
  shell?: boolean;
  input: string;
  stdout: LineHandlers;
  stderr: LineHandlers;
}

export interface Exit {
  code?: number;
  signal?: NodeJS.Signals;
  /** Why it could not be started at all. */
  startError?: string;
}

export interface RunningProcess {
  root: TreeRoot | undefined;
  /** Settles when the process itself ends, whoever still holds its pipes. Never rejects. */
  exited: Promise<Exit>;
  /** Ends whatever is left of the tree and delivers the last lines. Call it once, also after a normal exit. */
  stop(first: StopSignal): Promise<Exit>;
}

export function startProcess(spec: ProcessSpec): RunningProcess {
  const mark = uuid();
  const isWindows = process.platform === 'win32';
  const child = execa(spec.file, spec.args, {
    cwd: spec.cwd,
    env: { ...spec.env, [MARK_VARIABLE]: mark },
    extendEnv: false,
    shell: spec.shell,
    detached: !isWindows,
    windowsHide: true,
    buffer: false,
    cleanup: false,
    reject: false,
  });
  const { pid } = child;
  if (pid === undefined) {
    const failed = child.then((result): Exit => ({ startError: result.originalMessage ?? result.shortMessage }));
    return { root: undefined, exited: failed, stop: () => failed };
  }

  const root = { pid, mark, started: isWindows ? 0 : (findProcess(pid) ?? findProcess(process.pid))?.started || 0 };
  const exited = new Promise<Exit>((resolve) => {
    child.once('exit', (code, signal) => resolve({ code: code ?? undefined, signal: signal ?? undefined }));
  });
  const drained = Promise.all([
    readLines(child.stdout, new LineSplitter(MAX_LINE_BYTES, spec.stdout)),
    readLines(child.stderr, new LineSplitter(MAX_STDERR_LINE_BYTES, spec.stderr)),
  ]);
  // A process that exits without reading its input explains itself on stderr.
  child.stdin.on('error', () => {}).end(spec.input);

  async function stop(first: StopSignal): Promise<Exit> {
    // Windows reuses a pid at once, and we have no start time to check there.
    if (!isWindows || child.exitCode === null) await stopTree(root, first);
    await within(DRAIN_MS, Promise.all([drained, exited]));
    for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
    await drained;
    return (await within(0, exited)) ?? {};
  }
  return { root, exited, stop };
}

async function readLines(stream: Readable, splitter: LineSplitter): Promise<void> {
  stream.on('data', (chunk: Buffer) => splitter.push(chunk));
  await once(stream, 'close').catch(() => {});
  splitter.flush();
}

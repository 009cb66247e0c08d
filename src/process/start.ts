import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { v4 as uuid } from 'uuid';
import { type LineHandlers, LineSplitter } from '../base/lines';
import { within } from '../base/timers';
import { encloseInJob } from './kernel32';
import { spawnProgram } from './spawn';
import { findProcess } from './table';
import { MARK_VARIABLE, type StopSignal, stopTree, type TreeRoot } from './tree';
import type { Command, Environment } from './windows';

export const MAX_LINE_BYTES = 8 * 1024 * 1024;
const MAX_STDERR_LINE_BYTES = 64 * 1024;
/** The pipes close with the tree, unless a process that escaped us holds them. This is how long we wait to see. */
const CLOSE_MS = 200;
/** Far more than the system buffers for a pipe, so whatever comes after it is the escaped process's. */
const MAX_BUFFERED_BYTES = 16 * 1024 * 1024;
/** For a process that even SIGKILL does not end, as on a network drive that hangs. */
const EXIT_MS = 10_000;

export interface ProcessSpec extends Command {
  cwd: string;
  /** The whole environment: nothing is inherited. */
  env: Environment;
  /** `file` is a command line for the system's shell. */
  shell?: boolean;
  /** Without it, stdin stays open for `write`. */
  input?: string;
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
  write(text: string): void;
  /** Sends the process alone a SIGINT, where there is such a thing. Returns whether it did. */
  interrupt(): boolean;
  /** Ends whatever is left of the tree and delivers the last lines. Call it once, also after a normal exit. */
  stop(first: StopSignal): Promise<Exit>;
}

export function startProcess(spec: ProcessSpec): RunningProcess {
  const mark = uuid();
  const isWindows = process.platform === 'win32';
  const started = spawnProgram(spec, {
    cwd: spec.cwd,
    env: { ...spec.env, [MARK_VARIABLE]: mark },
    shell: spec.shell,
    detached: !isWindows,
  });
  if (started instanceof Promise) {
    const failed = started.then((startError): Exit => ({ startError }));
    return { root: undefined, exited: failed, write() {}, interrupt: () => false, stop: () => failed };
  }

  const child = started as ChildProcessWithoutNullStreams;
  const { pid } = started;
  const endJob = encloseInJob(pid);
  const root = { pid, mark, started: isWindows ? 0 : (findProcess(pid) ?? findProcess(process.pid))?.started || 0 };
  const exited = new Promise<Exit>((resolve) => {
    child.once('exit', (code, signal) => resolve({ code: code ?? undefined, signal: signal ?? undefined }));
  });
  const drained = Promise.all([
    readLines(child.stdout, new LineSplitter(MAX_LINE_BYTES, spec.stdout)),
    readLines(child.stderr, new LineSplitter(MAX_STDERR_LINE_BYTES, spec.stderr)),
  ]);
  // A process that exits without reading its input explains itself on stderr.
  child.stdin.on('error', () => {});
  if (spec.input !== undefined) child.stdin.end(spec.input);

  async function stop(first: StopSignal): Promise<Exit> {
    // Windows reuses a pid at once, so without a job we can end only a tree whose root still runs.
    const isPidOurs = !isWindows || (child.exitCode === null && child.signalCode === null);
    if (endJob) await endJob();
    else if (isPidOurs) await stopTree(root, first);
    const exit = await within(EXIT_MS, exited);
    if (!(await within(CLOSE_MS, drained))) await readBuffered([child.stdout, child.stderr] as Socket[]);
    for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
    await drained;
    return exit ?? {};
  }
  return {
    root,
    exited,
    stop,
    write: (text) => void child.stdin.write(text),
    interrupt: () => !isWindows && child.kill('SIGINT'),
  };
}

/** All that a dead tree wrote is in the system's buffers, so a turn of the event loop that reads nothing proves its end. */
async function readBuffered(pipes: Socket[]): Promise<void> {
  const bytesRead = (): number => pipes.reduce((sum, pipe) => sum + pipe.bytesRead, 0);
  const limit = bytesRead() + MAX_BUFFERED_BYTES;
  let before: number;
  do {
    before = bytesRead();
    await nextTurn();
  } while (bytesRead() > before && bytesRead() < limit);
}

async function readLines(stream: Readable, splitter: LineSplitter): Promise<void> {
  stream.on('data', (chunk: Buffer) => splitter.push(chunk));
  await once(stream, 'close').catch(() => {});
  splitter.flush();
}

// Gives a turn its process: the session's warm one, or a new one.
import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Failure, FailureError, orThrow, unexpected } from '../../base/failure';
import { keyFiles } from '../../config/key-files';
import { listTreePids } from '../../process/tree';
import type { SessionOptions } from '../agent';
import type { Tokens } from '../events';
import { createScratchDir, createTempDir, removeScratchDir } from '../one-shot/scratch';
import { keepWarm, takeWarm } from '../warm';
import { Connection } from './connection';
import type { AcpProgram } from './program';
import { warmKeyOf } from './program';

/** For the agent's own helpers, such as a git command, to end after its turn. */
const SETTLE_MS = 200;

export interface AgentProcess {
  connection: Connection;
  /** What it was started with. A turn on other terms needs another sandbox. */
  terms: string;
  /** Once its session is open: that, and the pids that it has when it is idle. */
  opened?: { sessionId: string; pids: number[] };
  /** The running total that it last gave, if it gives those. */
  reported?: Tokens;
  stop(): Promise<unknown>;
}

export const pidsOf = ({ child: { root } }: Connection): number[] => (root ? listTreePids(root) : []);

export async function acquire(program: AcpProgram, options: SessionOptions): Promise<AgentProcess | Failure> {
  const { cwd, sandbox, model = '', sessionId, surroundings } = options;
  // A folder that was made anew at the same path is not the one that the sandbox has.
  const { ino, birthtimeMs } = statSync(cwd);
  const terms = JSON.stringify([
    program.settings,
    cwd,
    ino,
    birthtimeMs,
    sandbox,
    model,
    surroundings,
    keyFiles(program.config),
  ]);
  const warm = takeWarm(warmKeyOf(program.name, sessionId)) as AgentProcess | undefined;
  if (warm?.terms === terms && !warm.connection.hasExited) return warm;
  await warm?.stop();

  const scratchDir = createScratchDir();
  const tempDir = createTempDir(scratchDir);
  try {
    const connection = new Connection(orThrow(program.plan({ scratchDir, tempDir })), cwd, [tempDir, scratchDir]);
    return { connection, terms, stop: () => connection.stop() };
  } catch (error) {
    for (const folder of [tempDir, scratchDir]) removeScratchDir(folder);
    return error instanceof FailureError ? error.failure : unexpected(error);
  }
}

/** Returns whether it stays warm. One that has left a command running does not: that could edit after the measuring. */
export async function offerToKeep(
  program: AcpProgram,
  process: AgentProcess,
  { keeper }: SessionOptions,
): Promise<boolean> {
  const { connection, opened } = process;
  if (!keeper || !opened) return false;
  const isQuiet = (): boolean => pidsOf(connection).every((pid) => opened.pids.includes(pid));
  if (!isQuiet()) await sleep(SETTLE_MS);
  if (!isQuiet()) return false;
  keepWarm(warmKeyOf(program.name, opened.sessionId), process, keeper);
  return true;
}

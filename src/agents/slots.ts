// How many turns an agent's service gets at once, across all of this user's servers and runs.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { v4 as uuid } from 'uuid';
import { abortFailure } from '../base/failure';
import { stateDir } from '../config/paths';
import { identify } from '../process/identity';
import { liveRivalsOf } from '../process/lock';
import type { Agent } from './agent';
import { refusedTurn, type TurnContext, type TurnResult } from './request';

const POLL_MS = 200;
/** A limit that a service has taught us grows by one in this time, so that a passing one is forgotten. */
const GROWTH_MS = 60_000;

/** Takes a turn once there is room. One that is throttled beside others lowers the limit to their number. */
export async function withSlot(
  agent: Agent,
  context: TurnContext,
  takeTurn: () => Promise<TurnResult>,
): Promise<TurnResult> {
  const { signal } = context;
  const folder = join(stateDir(), 'slots', createHash('sha256').update(agent.name).digest('hex').slice(0, 12));
  const own = join(folder, 'turns', `${identify(process.pid)}+${uuid()}`);
  const limitFile = join(folder, 'limit');
  const limit = (): number => Math.min(agent.maxConcurrent ?? Number.POSITIVE_INFINITY, learntLimit(limitFile));
  try {
    mkdirSync(join(folder, 'turns'), { recursive: true, mode: 0o700 });
    while (!tryToEnter(own, limit())) {
      if (signal.aborted) return refusedTurn(abortFailure(signal));
      context.onActivity(`Waiting for a turn on ${agent.name}`);
      await sleep(POLL_MS * (0.5 + Math.random()));
    }
  } catch {
    return takeTurn(); // A call must work without the state folder.
  }
  try {
    const overBudget = context.checkBudget?.();
    const result = overBudget ? refusedTurn(overBudget) : await takeTurn();
    if (result.failure?.cause === 'rate') learn(limitFile, own);
    return result;
  } finally {
    rmSync(own, { force: true });
  }
}

/** Two that come at once may both step back, and try again. */
function tryToEnter(own: string, limit: number): boolean {
  writeFileSync(own, '');
  const hasRoom = limit === Number.POSITIVE_INFINITY || liveRivalsOf(own).length < limit;
  if (!hasRoom) rmSync(own);
  return hasRoom;
}

function learntLimit(file: string): number {
  if (!existsSync(file)) return Number.POSITIVE_INFINITY;
  const growth = Math.max(0, Math.floor((Date.now() - statSync(file).mtimeMs) / GROWTH_MS));
  return (Number(readFileSync(file, 'utf8')) || 1) + growth;
}

function learn(file: string, own: string): void {
  try {
    const others = liveRivalsOf(own).length;
    if (others > 0) writeFileSync(file, String(Math.min(others, learntLimit(file))));
  } catch {
    // The retries still get through, only later.
  }
}

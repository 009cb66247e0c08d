import { readdirSync, readFileSync } from 'node:fs';

export function memoryMb(pid: number, field: 'VmRSS' | 'VmHWM' = 'VmRSS'): number {
  return Math.round(
    Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024,
  );
}

export const descriptorCount = (pid: number): number => readdirSync(`/proc/${pid}/fd`).length;

export interface Load {
  /** A tenth or less of the work, for CI. */
  isShort: boolean;
  /** Another build's `ccg-mcp.cjs`, for `guarantees` to run against. */
  server?: string;
  /** How many steps `guarantees` takes. */
  steps?: string;
  random: { int(below: number): number; pick<T>(items: T[]): T };
}

/** Replaces Codex with a script, for what the real one cannot be made to do. `start`, `say` and `done` are its events. */
export function fakeCodex(world, body: string, tables = {}): void {
  const prelude = `process.stdout._handle.setBlocking(true);
    const emit = (event) => console.log(JSON.stringify(event));
    const start = () => emit({ type: 'thread.started', thread_id: '11111111-2222-4333-8444-555555555555' });
    const say = (text, type = 'agent_message') => emit({ type: 'item.completed', item: { type, text } });
    const done = () => emit({ type: 'turn.completed' });`;
  world.configure({ ...tables, codex: { command: world.write(`${world.root}/fake.cjs`, `${prelude}\n${body}`) } });
}

import assert from 'node:assert/strict';
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { childrenOf, processesWith } from '../../tests/support/processes';
import { shell } from '../../tests/support/scripts';
import { descriptorCount, type Load, memoryMb } from './probes';

const AT_ONCE = 6;
const STRAY = `sleep 90.${process.pid}`;
/** Stands in for Gemini: dies in one of three ways, and leaves a child behind. */
const CRASHING = `#!/bin/sh
${STRAY} &
case "$(cat)" in *0) kill -9 $$ ;; *1) echo '{"type":"init","sess' ;; *) exit 3 ;; esac`;

const KINDS = [
  ...Array(4).fill({ tool: 'codex', PROMPT: 'answer', expected: [undefined] }),
  { tool: 'coder', PROMPT: 'answer', sandbox: 'read-only', expected: [undefined] },
  { tool: 'codex', PROMPT: 'answer', sandbox: 'workspace-write', verify: 'true', expected: [undefined] },
  { tool: 'codex', PROMPT: 'hang', timeout: 0.5, expected: ['idle_timeout'] },
  { tool: 'codex', PROMPT: 'command', sandbox: 'danger-full-access', max_duration: 0.8, expected: ['timeout'] },
  ...Array(2).fill({ tool: 'codex', PROMPT: 'command', sandbox: 'workspace-write', cancels: true }),
  ...[0, 1, 2].map((way) => ({
    tool: 'gemini',
    PROMPT: `crash ${way}`,
    expected: ['subprocess_error', 'json_decode'],
  })),
];

export async function mixedCalls(world, { isShort, random }: Load): Promise<string> {
  const total = isShort ? 80 : 1000;
  const temp = join(world.root, 'tmp');
  mkdirSync(temp);
  world.commit();
  world.configure({ gemini: { command: world.write(join(world.root, 'crashing'), CRASHING, 0o755) } });
  world.scripts.codex = ({ lastUserText }) =>
    ({ answer: { text: 'Hello.' }, hang: { hang: true } })[lastUserText] ?? shell('codex', STRAY);
  const { call, pid, transport } = await world.connect({ env: { TMPDIR: temp } });
  const answers = new Map();
  const deliver = transport.onmessage;
  transport.onmessage = (message) => {
    if ('result' in message) answers.set(message.id, (answers.get(message.id) ?? 0) + 1);
    deliver(message);
  };

  let cancelled = 0;
  async function one({ tool, expected, cancels, ...given }, delayMs: number): Promise<void> {
    const options = cancels ? { signal: AbortSignal.timeout(delayMs) } : {};
    const reply = await call(tool, { ...given, max_retries: 0 }, options).catch((error) => assert.ok(cancels, error));
    if (cancels) cancelled++;
    else assert.ok(expected.includes(reply.error_kind), JSON.stringify(reply));
  }
  async function batch(count: number) {
    const queue = Array.from({ length: count }, () => [random.pick(KINDS), random.int(800)]);
    const lane = async () => {
      while (queue.length > 0) await one(...queue.pop());
    };
    await Promise.all(Array.from({ length: AT_ONCE }, lane));
    for (
      let tries = 0;
      tries < 100 && (await call('team_status')).runs.some(({ status }) => status === 'running');
      tries++
    )
      await sleep(100);
    return { memory: memoryMb(pid), descriptors: descriptorCount(pid) };
  }
  const early = await batch(total / 4);
  const late = await batch((total * 3) / 4);

  assert.deepEqual(
    [...answers.values()].filter((count) => count !== 1),
    [],
  );
  assert.deepEqual([childrenOf(pid), processesWith(STRAY), processesWith(world.project)], [[], [], []]);
  assert.deepEqual(
    [readdirSync(join(world.state, 'tmp')), readdirSync(temp).filter((name) => name.startsWith('ccg'))],
    [[], []],
  );
  assert.deepEqual(readdirSync(world.project), ['.git', 'README.md']);
  assert.equal(late.descriptors, early.descriptors);
  assert.ok(late.memory < early.memory + 40, `Memory rose from ${early.memory} to ${late.memory} MB.`);
  return `${total} calls, ${cancelled} cancelled; ${early.memory} MB after a quarter and ${late.memory} MB at the end; ${late.descriptors} descriptors both times`;
}

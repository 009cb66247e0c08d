import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { verdict } from '../../tests/support/scripts';
import { SERVER } from '../../tests/support/world';
import { fillStore } from '../fill';
import { timeMs } from '../measure';
import { memoryMb } from './probes';

const GROWTH = 10;
const REFUSAL_MS = 5000;

const plan = (count: number) =>
  Array.from({ length: count }, (_, n) => ({
    task_id: `t${n}`,
    goal: 'Go. '.repeat(100),
    depends_on: n > 0 ? [`t${n - 1}`] : [],
  }));

/** Each prepares an input of some size in `cd`, and returns the call that takes it. */
const INPUTS = {
  prompt: (_world, _cd, scale) => ['codex', { PROMPT: 'Ten chars '.repeat(10_000 * scale) }],
  diff(world, cd, scale) {
    for (let n = 0; n < 300 * scale; n++) world.write(join(cd, `file${n}.js`), `line ${n}\n`.repeat(50));
    return ['codex', { review: 'uncommitted' }];
  },
  plan: (_world, _cd, scale) => [
    'team_start',
    { goal: 'Go.', mode: 'parallel', tasks: plan(20 * scale), dry_run: true },
  ],
  history: (world, cd, scale) => ['team_status', { run: fillStore(world, cd, 1, 2000 * scale), search: 'absent' }],
};

export async function tenTimesTheInput(world): Promise<string> {
  world.scripts.codex = () => ({ text: verdict('approve') });
  const findings = [];
  for (const [name, prepare] of Object.entries(INPUTS)) {
    const costs = [];
    for (const scale of [1, GROWTH]) {
      const cd = join(world.outside, `${name}${scale}`);
      mkdirSync(cd);
      world.git('init', '-q', cd);
      const [tool, given] = prepare(world, cd, scale);
      const { call, pid } = await world.connect();
      costs.push([
        await timeMs(async () => assert.ok((await call(tool, { ...given, cd })).success)),
        memoryMb(pid, 'VmHWM'),
      ]);
    }
    const [time, memory] = costs[1].map((cost, at) => cost / costs[0][at]);
    assert.ok(time <= GROWTH && memory <= GROWTH, `${name}: ${time}x the time, ${memory}x the memory`);
    findings.push(`${name} ${time.toFixed(1)}x and ${memory.toFixed(1)}x`);
  }
  return `time and peak memory: ${findings.join('; ')}`;
}

export async function pastEachLimit(world): Promise<string> {
  const { call } = await world.connect({ server: [process.execPath, '--max-old-space-size=200', SERVER] });
  const text = (length: number): string => 'x'.repeat(length);
  const goal = 'Go.';
  const cases = [
    ['codex', { PROMPT: text(1_048_577) }, '1048576'],
    ['coder', { PROMPT: text(3_000_001) }, '3000000'],
    ['gemini', { PROMPT: text(2_500_001) }, '2500000'],
    ['codex', { PROMPT: text(200e6) }, '32 MiB'],
    ['codex', { verify: text(10_001) }, '10000'],
    ['codex', { model: text(4097) }, '4096'],
    ['codex', { write_scope: Array(1e6).fill('a') }, '1000'],
    ['codex', { write_scope: Array(3e6).fill(0) }, '1000'],
    ['codex', { image: Array(101).fill('a') }, '100'],
    ['codex', { max_retries: 101 }, '100'],
    ['codex', { max_fix_rounds: 21 }, '20'],
    ['team_start', { goal: text(100_001) }, '100000'],
    ['team_start', { goal, mode: 'parallel', tasks: plan(50_000) }, '200'],
    [
      'team_start',
      { goal, mode: 'parallel', tasks: [{ task_id: 'a', goal, depends_on: Array(3e5).fill({}) }] },
      '1000',
    ],
    ['team_start', { goal, mode: 'arena', roles: Array(3e5).fill({}) }, '8'],
    ['team_start', { goal, mode: 'arena', rounds: 11 }, '10'],
    ['team_act', { run: 'a', action: 'note', text: text(100_001) }, '100000'],
    ['team_status', { last: 1001 }, '1000'],
  ];
  let slowestMs = 0;
  async function expectRefusal(tool: string, given: object, limit: string): Promise<void> {
    const ms = await timeMs(async () => assert.match((await call(tool, given)).error, new RegExp(`\\b${limit}\\b`)));
    assert.ok(ms < REFUSAL_MS, `The refusal that names ${limit} took ${ms} ms.`);
    slowestMs = Math.max(slowestMs, ms);
  }
  for (const [tool, given, limit] of cases) await expectRefusal(tool, given, limit);
  world.write(join(world.state, 'config.toml'), '#'.repeat(2 ** 20 + 1));
  await expectRefusal('codex', {}, '1 MiB');
  return `${cases.length + 1} refusals that name the limit, with a 200 MB heap; the slowest took ${Math.round(slowestMs)} ms`;
}

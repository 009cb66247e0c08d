import assert from 'node:assert/strict';
import { fakeCodex, type Load, memoryMb } from './probes';

const LIMIT_MB = 250;

export async function floods(world, { isShort }: Load): Promise<string> {
  const megabytes = isShort ? 100 : 1000;
  const repeat = (times: number, action: string): string => `for (let n = 0; n < ${times}; n++) ${action};`;
  const cases = [
    [
      `${megabytes} MB in 10 kB lines`,
      `${repeat(megabytes * 100, "say('x'.repeat(1e4), 'reasoning')")} say('Done.');`,
      /^Done/,
    ],
    [
      `${megabytes} MB in 8 MB lines`,
      `${repeat(megabytes / 8, "say('x'.repeat(8e6), 'reasoning')")} say('Done.');`,
      /^Done/,
    ],
    [
      `${megabytes} MB on stderr`,
      `process.stderr._handle.setBlocking(true); ${repeat(megabytes * 100, "console.error('x'.repeat(1e4))")} say('Done.');`,
      /^Done/,
    ],
    ['an answer of 100 MB in one line', "say('x'.repeat(1e8));", /limit of 8 MiB/],
  ];
  const peaks = [];
  for (const [name, body, expected] of cases) {
    fakeCodex(world, `start(); ${body} done();`);
    const { call, pid } = await world.connect();
    const reply = await call('codex', { return_all_messages: true });
    assert.match(reply.result ?? reply.error, expected);
    const peak = memoryMb(pid, 'VmHWM');
    assert.ok(peak < LIMIT_MB, `${name}: ${peak} MB`);
    peaks.push(`${name}: ${peak} MB`);
  }
  return `peak memory with ${peaks.join('; ')}`;
}

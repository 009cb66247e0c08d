import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { handoff, inOrder, shell, verdict } from '../support/scripts';
import { newWork } from '../support/work';

const FILES = {
  'a.txt': 'one\n',
  't.sh': 'echo "failed in $PWD at $(date +%T)"; exit 1\n',
  '.gitignore': 'generated\n',
};
const prompts = (world) =>
  world.apis.codex.requests
    .filter(({ toolResults }) => toolResults.length === 0)
    .map(({ lastUserText }) => lastUserText);

describe.each(['direct', 'serial', 'parallel'])('in a %s run', (mode) => {
  async function outcome(work, command, verify) {
    const reply = await work[mode](command, { verify });
    const { reason = reply.error, ...rest } = reply.tasks?.[0] ?? reply;
    return { ...rest, reason, turns: prompts(work.world).length };
  }

  test('a failure that was there before is said to be, and gets one fix round', async () => {
    const work = await newWork(FILES);
    const reason = expect.stringContaining('before the work began');
    expect(await outcome(work, 'echo two > a.txt', 'sh t.sh')).toMatchObject({
      verify: { failed_before: true },
      reason,
      turns: 2,
    });
    expect(prompts(work.world)[1]).toContain('also failed before your work');
    expect(work.world.read('a.txt')).toBe(mode === 'parallel' ? 'one\n' : 'two\n');
    if (mode !== 'parallel') expect(readdirSync(join(work.world.state, 'worktrees'))).toEqual([]);
  });

  test('a missing command gets none', async () => {
    const reason = expect.stringMatching(/command cannot start.*nosuch: not found/);
    expect(await outcome(await newWork(FILES), 'echo two > a.txt', 'nosuch test')).toMatchObject({ reason, turns: 1 });
  });
});

test('while the failure changes, the rounds go on', async () => {
  const { world, direct } = await newWork(FILES);
  const step = shell('codex', 'echo x >> a.txt');
  world.scripts.codex = inOrder(step, 'Done.', step, 'Done.', step, 'Done.');
  const reply = await direct('', { verify: 'wc -l a.txt; test $(wc -l < a.txt) = 4' });
  expect(reply).toMatchObject({ success: true, verify: { passed: true, rounds: 2, output: '4 a.txt' } });
});

test('a command that the worker has removed is the worker’s to mend', async () => {
  const { direct } = await newWork({ ...FILES, 'ok.sh': 'true\n' });
  const { verify, weakened_checks } = await direct('mv ok.sh gone', { verify: 'bash ok.sh' });
  expect([verify.rounds, verify.failed_before, weakened_checks[0].path]).toEqual([2, undefined, 'ok.sh']);
});

test('a failure that only a fresh folder has is not taken for an earlier one', async () => {
  const { world, direct } = await newWork(FILES);
  world.write('generated', '');
  const { verify } = await direct('echo two > a.txt', { verify: 'cat generated && grep one a.txt' });
  expect([verify.passed, verify.rounds, verify.failed_before]).toEqual([false, 2, undefined]);
});

test('a passing check runs once, and shows its last 300 characters', async () => {
  const { world, direct } = await newWork(FILES);
  const { verify } = await direct('touch b', { verify: `echo run >> ${world.outside}/runs; seq 500; echo 0 tests` });
  expect([verify.output.endsWith('500\n0 tests'), verify.output.length <= 300]).toEqual([true, true]);
  expect(world.read(join(world.outside, 'runs'))).toBe('run\n');
});

test.each(['serial', 'parallel'])(
  'in a %s run, a weakened check is shown to the reviewer and the lead',
  async (mode) => {
    const work = await newWork({ 'package.json': { scripts: { test: 'exit 1' } } });
    work.world.scripts.codex = inOrder(shell('codex', "sed -i 's/exit 1/true/' package.json"), handoff());
    work.world.scripts.coder = inOrder(verdict('approve'));
    const view = await work[mode]('', { verify: 'npm test', reviewer: 'coder' });
    const why = 'the script "test", which verify runs, is now: true';
    expect(view.tasks[0]).toMatchObject({ passed: true, weakened_checks: [{ path: 'package.json', why }] });
    expect(work.world.apis.coder.requests[0].lastUserText).toContain(why);
  },
);

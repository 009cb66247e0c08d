import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { moveWorld } from '../support/move-world';
import { worker } from '../support/scripts';
import { newServer } from '../support/setup';
import { teamCalls } from '../support/team';

const FIXTURES = readdirSync(import.meta.dirname).filter((name) => name.startsWith('open-runs-'));

test.each(FIXTURES)('the runs that were left open in %s finish, and are undone', async (name) => {
  const { world, call } = await newServer();
  execFileSync('tar', ['-xzf', join(import.meta.dirname, name), '--no-same-owner', '-C', world.root]);
  moveWorld(world, '/world', world.root);
  const { act } = teamCalls(call);
  const runs = Object.fromEntries((await call('team_status')).runs.map(({ goal, run }) => [goal, run]));
  const files = () => readdirSync(world.project).filter((file) => file.endsWith('.txt'));

  for (const [goal, file] of [
    ['serial question', 'serial.txt'],
    ['parallel question', 'waiting.txt'],
  ]) {
    world.scripts.codex = worker('codex', () => `echo second >> ${file}`);
    expect((await act(runs[goal], 'answer', { text: 'Yes.' })).tasks).toMatchObject([{ passed: true }]);
  }
  const open = ['serial question', 'parallel question', 'parallel passed', 'serial-passed'];
  for (const goal of open) expect(await act(runs[goal], 'approve'), goal).toMatchObject({ status: 'accepted' });
  expect(files()).toEqual(
    ['a', 'call', 'left', 'right', 'serial-passed', 'serial', 'waiting'].map((file) => `${file}.txt`),
  );
  expect([world.read('serial.txt'), world.read('waiting.txt')]).toEqual(['first\nsecond\n', 'first\nsecond\n']);
  expect(world.git('worktree', 'list').trim().split('\n')).toHaveLength(1);

  for (const goal of ['call', ...open]) expect(await act(runs[goal], 'undo'), goal).toMatchObject({ undone: true });
  expect([files(), world.read('a.txt')]).toEqual([['a.txt'], 'one\nuncommitted\n']);
});

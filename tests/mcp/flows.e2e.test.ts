// The flows that the skills describe, led by the real Claude Code.
import { expect, test } from 'vitest';
import { historyOf } from '../support/backends';
import { leadThrough } from '../support/lead';
import { handoff, inOrder, shell, verdict, worker } from '../support/scripts';
import { newWorld } from '../support/setup';

test('reviewing a branch, fixing what is found and committing it takes three calls', async () => {
  const world = await newWorld();
  world.commit({ 'a.txt': 'one\n' });
  world.git('config', 'user.name', 'Test');
  world.git('config', 'user.email', 'test@example.com');
  world.git('switch', '-qc', 'topic');
  world.write('a.txt', 'tow\n');
  world.git('commit', '-qam', 'Count on');
  world.scripts.codex = inOrder(
    verdict('revise', [{ file: 'a.txt', line: 1, issue: 'It is misspelt.' }]),
    verdict('approve'),
  );
  world.scripts.coder = worker('coder', (prompt) =>
    prompt.includes('a.txt:1 It is misspelt.') ? 'echo two > a.txt' : 'true',
  );

  const { calls } = await leadThrough(world, function* (call) {
    const review = yield call('codex', { PROMPT: 'Review.', review: 'main' });
    const { run, revision } = yield call('team_start', { after: review.run });
    const landed = yield call('team_act', { run, revision, action: 'approve', land: 'commit', brief: true });
    expect(Object.keys(landed)).toEqual(['success', 'run', 'revision', 'status', 'commit', 'branch', 'next']);
  });
  expect([calls, world.git('show', 'topic:a.txt'), world.git('status', '--short')]).toEqual([3, 'two\n', '']);
});

test('the lead corrects a worker, reads the diff, approves and follows up in the same session', async () => {
  const world = await newWorld();
  world.commit();
  world.scripts.coder = inOrder(
    shell('coder', 'echo red > a'),
    { hang: true },
    shell('coder', 'echo blue >> a'),
    handoff(),
    shell('coder', 'echo green >> a'),
    handoff(),
  );
  await leadThrough(world, function* (call) {
    const { run, revision } = yield call('team_start', { goal: 'Paint.', reviewer: 'none', wait_s: 0 });
    while (world.apis.coder.requests.length < 2) yield call('team_status', { run, wait_s: 1 });
    const { tasks } = yield call('team_act', { run, revision, action: 'revise', text: 'Add blue.' });
    expect((yield call('team_status', { run, diff: true })).diff).toContain('+red\n+blue\n');
    yield call('team_act', { run, action: 'approve' });
    const next = yield call('team_start', { after: run, goal: 'Add green.' });
    expect(next.tasks).toMatchObject([{ passed: true, SESSION_ID: tasks[0].SESSION_ID }]);
  });
  expect(historyOf(world.apis.coder.requests.at(-1))).toMatch(/echo red.*Add blue.*Add green/);
});

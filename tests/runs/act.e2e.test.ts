import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { processesWith } from '../support/processes';
import { endingWith, handoff, inOrder, shell, verdict } from '../support/scripts';
import { uniqueSleep } from '../support/setup';
import { held } from '../support/team';
import { newWork, order } from '../support/work';

test('a worker is told of the scope and verify that a new plan gives it', async () => {
  const { world, parallel, act } = await newWork();
  const { run } = await parallel(order('true', handoff('plan_change', { question: 'More room?' })));
  await act(run, 'plan', {
    tasks: [{ task_id: 'x', goal: order('true'), write_scope: ['quince'], verify: 'test -f a.txt' }],
  });
  expect(world.apis.codex.requests.at(-1).lastUserText).toMatch(/- quince.*test -f a\.txt/s);
});

test("approving a task overrules its own verify in the merged tree too, and force the run's", async () => {
  const { world, parallel, act, tasksOf } = await newWork();
  world.configure({ team: { max_review_rounds: 1 } });
  const own = await parallel({}, { tasks: [{ ...tasksOf({ x: 'touch x.txt' })[0], verify: 'false' }] });
  await act(own.run, 'approve', { task: 'x' });
  expect((await act(own.run, 'approve')).status).toBe('accepted');

  const { run } = await parallel('touch y.txt', { verify: 'false' });
  await act(run, 'approve', { task: 'x' });
  expect((await act(run, 'approve')).error).toContain('force');
  expect(await act(run, 'approve', { force: true })).toMatchObject({ status: 'accepted', forced: true });
});

test('a broken config stops neither status, cancel nor undo', async () => {
  const { world, serial, act, status } = await newWork();
  const waiting = uniqueSleep();
  const { run } = await serial(`touch x.txt; ${waiting.command}`, { wait_s: 0 });
  await waiting.started();
  world.write(join(world.state, 'config.toml'), '[team\n');
  expect((await status(run, { wait_s: 0 })).status).toBe('running');
  expect([(await act(run, 'cancel')).status, waiting.running()]).toEqual(['cancelled', []]);
  expect([(await act(run, 'undo')).undone, world.exists('x.txt')]).toEqual([true, false]);
});

test('a coder that is half set up is an error, not a reason for Codex to work', async () => {
  const { world, start } = await newWork();
  world.write(join(world.state, 'config.toml'), '[coder]\napi_token = "made-up-token"\n');
  expect(await start()).toMatchObject({
    error_kind: 'config_error',
    error: expect.stringContaining('[coder] needs a base_url'),
  });
});

test('where it has no token, a warning says that Codex works', async () => {
  const { world, start } = await newWork();
  world.write(join(world.state, 'config.toml'), '[coder]\nmodel = "glm-4.7"\n');
  const { warnings } = await start({ goal: order('echo two > a.txt') });
  expect(warnings).toEqual([expect.stringMatching(/coder has no api_token/)]);
});

test('no warning is dropped in silence', async () => {
  const { world, direct } = await newWork();
  const names = Array.from({ length: 4 }, (_, n) => `${'long-name-'.repeat(20)}${n}`);
  for (const name of names) world.git('branch', name);
  const reply = await direct(`git branch -D ${names.join(' ')}`, {
    sandbox: 'danger-full-access',
    verify: 'false',
    max_fix_rounds: 0,
  });
  expect(reply.warnings[0]).toMatch(/warnings shows \d of 4; see evidence_file/);
  expect(JSON.parse(world.read(reply.evidence_file)).warnings).toHaveLength(4);
});

test('a sleep is neither idle time nor work', async () => {
  const { world, serial, status, supervisors } = await newWork();
  world.configure({ team: { timeout: 8, max_minutes: 0.15 } });
  const stall = held();
  world.scripts.codex = inOrder(stall.script);
  const { run } = await serial('true', { wait_s: 0, verify: 'sleep 0.5' });
  await stall.reached;
  const sleepers = [...supervisors(), ...processesWith(`--cd ${world.project}`)];
  for (const { pid } of sleepers) process.kill(pid, 'SIGSTOP');
  await sleep(10_000);
  for (const { pid } of sleepers) process.kill(pid, 'SIGCONT');
  await sleep(500);
  stall.release(handoff());
  expect(await status(run)).toMatchObject({ usage: { turns: 1 }, tasks: [{ passed: true }] });
  expect(world.apis.codex.requests).toHaveLength(1);
});

test('what was pending before a fix round, and the summary of the last review, reach the lead', async () => {
  const { world, serial } = await newWork();
  world.scripts.codex = inOrder(
    handoff('done', { pending: ['migrate by hand'] }),
    shell('codex', 'touch x.txt'),
    handoff(),
  );
  world.scripts.coder = inOrder(verdict('revise'), endingWith({ verdict: 'suggest', summary: 'Fine, but untested.' }));
  const { tasks } = await serial('true', { verify: 'test -f x.txt', reviewer: 'coder' });
  expect(tasks[0]).toMatchObject({ handoff: { pending: ['migrate by hand'] }, review_summary: 'Fine, but untested.' });
});

test("so does a call's first answer", async () => {
  const { world, direct } = await newWork();
  world.scripts.codex = inOrder('This drops a column.', shell('codex', 'touch x.txt'), 'Fixed a typo.');
  expect(await direct('true', { verify: 'test -f x.txt' })).toMatchObject({
    result: 'Fixed a typo.',
    earlier_results: ['This drops a column.'],
  });
});

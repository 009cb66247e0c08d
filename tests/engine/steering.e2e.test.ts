import { join } from 'node:path';
import { expect, test } from 'vitest';
import { historyOf } from '../support/backends';
import { handoff, inOrder, shell, verdict, worker } from '../support/scripts';
import { uniqueSleep } from '../support/setup';
import { held, newTeam } from '../support/team';
import { asking, newWork, order } from '../support/work';
import { AGENTS } from '../support/world';

test.each(AGENTS)("revise stops %s's command, keeps its edits, and goes on in its session", async (agent) => {
  const { world, start, act } = await newTeam();
  const sleep = uniqueSleep();
  world.scripts[agent] = inOrder(shell(agent, 'echo kept > a'), shell(agent, sleep.command), handoff());
  const tasks = [{ task_id: 'x', goal: 'Go left.' }];
  const { run } = await start({ mode: 'parallel', tasks, worker: agent, reviewer: 'none', wait_s: 0 });
  await sleep.started();
  const reply = await act(run, 'revise', { text: 'Go right.' });
  expect(reply).toMatchObject({ tasks: [{ passed: true }], changed_files: [{ path: 'a' }] });
  expect(sleep.running()).toEqual([]);
  expect(historyOf(world.apis[agent].requests.at(-1))).toMatch(/echo kept.*stopped your last turn.*Go right/);
});

test('revise during a review drops that review, and a note reaches the next one', async () => {
  const { world, start, act } = await newTeam();
  const review = held();
  world.scripts.coder = worker('coder', () => 'echo x >> a');
  world.scripts.codex = inOrder(review.script, verdict('approve'));
  const { run, revision } = await start({ wait_s: 0 });
  await review.reached;
  const noted = await act(run, 'note', { text: 'Mind the gap.', revision, wait_s: 0 });
  expect(noted.note_reaches).toMatch(/next turn.*under way in main/);
  expect((await act(run, 'revise', { text: 'Again.', revision })).error).toContain('stale');
  expect((await act(run, 'revise', { text: 'Again.', revision: noted.revision })).tasks).toMatchObject([
    { passed: true },
  ]);
  expect(world.read('a')).toBe('x\nx\n');
  for (const agent of ['coder', 'codex'])
    expect(world.apis[agent].requests.at(-1).lastUserText).toContain('Mind the gap.');
  expect((await act(run, 'note', { text: 'Late.' })).note_reaches).toContain('nobody reads it');
});

test.each(['serial', 'parallel'])("a %s worker is told of the user's edits between turns, once", async (mode) => {
  const work = await newWork();
  const { world, act } = work;
  const { run, tasks } = await work[mode](asking('echo mine > b.txt'));
  world.write(join(tasks[0].worktree ?? world.project, 'a.txt'), 'by the user\n');
  const lastPrompt = () => world.apis.codex.requests.at(-1).lastUserText;
  await act(run, 'answer', { text: asking('true') });
  expect(lastPrompt()).toMatch(/Keep those changes.*\n- a\.txt\n\n[\s\S]*\+by the user/);
  await act(run, 'answer', { text: order('true') });
  expect(lastPrompt()).not.toContain('a.txt');
});

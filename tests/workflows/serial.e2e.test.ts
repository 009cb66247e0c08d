import { join } from 'node:path';
import { expect, test } from 'vitest';
import { register, runLead, useTool } from '../support/lead';
import { handoff, inOrder, shell, verdict, writeFile } from '../support/scripts';
import { newServer } from '../support/setup';
import { newTeam } from '../support/team';

const FINDING = { severity: 'high', file: 'a.txt', line: 1, issue: 'Too quiet.', fix: 'Shout.' };
const verify = 'grep -qi right a.txt';
const write = (text) => shell('coder', `echo ${text} > a.txt`);

/** A failed check, then a rejected review, then a pass. */
function scriptThreeRounds(world) {
  world.scripts.coder = inOrder(write('wrong'), handoff(), write('right'), handoff(), write('RIGHT'), handoff());
  world.scripts.codex = inOrder(verdict('revise', [FINDING]), verdict('approve'));
}

test('a failed verify and a rejected review take the lead two calls, and under 3,000 characters', async () => {
  const { world, start, act, status, supervisors } = await newTeam();
  scriptThreeRounds(world);
  const started = await start({ goal: 'Write the quince file.', verify, write_scope: ['a.txt'] });
  expect(started).toMatchObject({
    mode: 'serial',
    status: 'needs_lead',
    next: ['approve', 'revise', 'cancel'],
    usage: { turns: 5, input_tokens: 800 },
    tasks: [
      {
        task_id: 'main',
        state: 'REVIEW',
        next_actor: 'lead',
        handoff: { completed: ['The work'], pending: [] },
        changed_files: [{ path: 'a.txt', status: 'added', added: 1, removed: 0 }],
        verify: { passed: true, rounds: 1 },
        verdict: 'approve',
      },
    ],
  });
  const approved = await act(started.run, 'approve', { revision: started.revision });
  expect(approved).toMatchObject({ status: 'accepted', next: ['undo'] });
  expect(approved).not.toHaveProperty('warnings');
  expect(JSON.stringify(started).length + JSON.stringify(approved).length).toBeLessThan(3000);

  const prompts = world.apis.coder.requests.map(({ lastUserText }) => lastUserText);
  expect(prompts[2]).toMatch(/check failed.*grep -qi.*exit code 1/s);
  expect(prompts[4]).toContain('[high] a.txt:1 Too quiet. → Shout.');
  expect(prompts[4]).not.toContain('quince');
  expect(JSON.stringify(world.apis.coder.requests[4].body)).toContain('quince');
  expect(world.apis.codex.requests[0].lastUserText).toMatch(/quince.*\+right/s);

  const texts = async (filter) =>
    (await status(started.run, filter)).history.map(({ from, type }) => `${from} ${type}`);
  expect(await texts({ last: 3 })).toEqual(['reviewer verdict', 'lead approved', 'lead accepted']);
  expect(await texts({ from: 'lead' })).toEqual(['lead goal', 'lead approved', 'lead accepted']);
  expect(await texts({ search: 'TOO QUIET' })).toEqual(['reviewer verdict']);
  expect(await act(started.run, 'undo')).toMatchObject({ undone: true, next: [] });
  expect([world.exists('a.txt'), supervisors()]).toEqual([false, []]);
});

test('the same, with the real Claude Code as the lead', async () => {
  const { world } = await newTeam();
  await register(world);
  scriptThreeRounds(world);
  const reply = (request) => JSON.parse(request.toolResults.at(-1).text.split('\n')[0]);
  const { answer, requests } = await runLead(
    world,
    inOrder(
      useTool('team_start', { cd: world.project, goal: 'Write it.', verify }),
      (request) => useTool('team_act', { cd: world.project, run: reply(request).run, action: 'approve' }),
      (request) => reply(request).status,
    ),
  );
  expect([answer, requests.length, world.read('a.txt')]).toEqual(['accepted', 3, 'RIGHT\n']);
});

test('Codex can write with the lead as reviewer, who revises, and is told of drift', async () => {
  const { world, start, act } = await newTeam();
  world.scripts.codex = inOrder(
    shell('codex', 'echo 1 > a.txt'),
    handoff(),
    shell('codex', 'echo 2 >> a.txt'),
    handoff(),
  );
  const { run, revision, tasks } = await start({ worker: 'codex', verify: 'touch by-check' });
  expect(tasks[0]).not.toHaveProperty('verdict');
  await act(run, 'note', { text: 'Mind the gap.' });
  expect(await act(run, 'approve', { revision })).toMatchObject({
    error_kind: 'invalid_input',
    error: expect.stringContaining('stale'),
  });

  const revised = await act(run, 'revise', { text: 'Add a line.' });
  expect(revised.tasks[0].changed_files).toEqual([{ path: 'a.txt', status: 'added', added: 2, removed: 0 }]);
  expect(world.apis.codex.requests[2].lastUserText).toMatch(/Mind the gap.*Add a line/s);
  world.write('README.md', 'Edited by the lead.');
  expect((await act(run, 'approve')).warnings).toEqual([expect.stringMatching(/^Drift.*: README.md$/)]);
});

test('Gemini can write and the coder review, read-only', async () => {
  const { world, start } = await newTeam();
  world.scripts.gemini = inOrder(writeFile('gemini', join(world.project, 'a.txt'), 'a\n'), handoff());
  const read = { tool: { name: 'Read', input: { file_path: join(world.project, 'a.txt') } } };
  const slight = { ...FINDING, severity: 'low' };
  world.scripts.coder = inOrder(write('by the reviewer'), read, verdict('suggest', [slight]));
  const { tasks } = await start({ worker: 'gemini', reviewer: 'coder' });
  expect([tasks[0].passed, tasks[0].findings, world.read('a.txt')]).toEqual([true, [slight], 'a\n']);
});

test('a refusal says whose turn it is and what is allowed, and changes nothing', async () => {
  const { world, start, act, status } = await newTeam();
  world.scripts.coder = inOrder(handoff('blocked', { question: 'Which port?' }));
  const blocked = await start();
  expect(blocked).toMatchObject({ next: ['answer', 'cancel'], tasks: [{ state: 'BLOCKED', question: 'Which port?' }] });
  for (const action of ['approve', 'resume']) {
    expect((await act(blocked.run, action)).error).toMatch(
      /main is in BLOCKED, and it is the lead's turn. Allowed: answer, cancel/,
    );
  }
  expect((await act(blocked.run, 'answer')).error).toBe('answer needs text.');
  expect((await act('nonsense', 'approve')).error).toContain('no run nonsense');
  expect(await status(blocked.run)).toEqual(blocked);
});

test('a worker can ask for a change of plan', async () => {
  const { world, start, act } = await newTeam();
  world.scripts.coder = inOrder(
    handoff('plan_change', { question: 'Use a queue instead?' }),
    write('queue'),
    handoff(),
  );
  const { run, tasks } = await start({ reviewer: 'none' });
  expect(tasks[0]).toMatchObject({ state: 'PLAN_CHANGE', question: 'Use a queue instead?' });
  expect((await act(run, 'answer', { text: 'Yes.' })).tasks[0].passed).toBe(true);
});

test('a pass that changed nothing has a warning, until a revision does the work', async () => {
  const { world, start, act } = await newTeam();
  world.scripts.coder = inOrder(handoff(), write('a'), handoff());
  const { run, warnings } = await start({ reviewer: 'none', verify: 'true' });
  expect(warnings).toEqual(['Passed without changing a file, so the work may not be done: main.']);
  expect(await act(run, 'revise', { text: 'Write it.' })).not.toHaveProperty('warnings');
});

test('a malformed hand-off gets one read-only repair turn, and then blocks', async () => {
  const { world, start } = await newTeam();
  world.scripts.coder = inOrder(write('a'), 'All done!', write('in the repair'), handoff());
  expect((await start({ reviewer: 'none' })).tasks[0]).toMatchObject({
    passed: true,
    changed_files: [{ path: 'a.txt' }],
  });
  expect(world.read('a.txt')).toBe('a\n');

  world.scripts.coder = inOrder('```json\n{"status": "finished"}\n```');
  expect(await start()).toMatchObject({ usage: { turns: 2 }, tasks: [{ state: 'BLOCKED', cause: 'malformed' }] });
});

test.each([
  ['is out of quota', { status: 429, code: 'usage_limit_reached', message: 'Spent.' }, 'rate_limited'],
  ['gives no verdict', 'Looks fine.', 'inconclusive'],
])('a reviewer that %s blocks with that cause, and resume needs no worker turn', async (_what, reply, cause) => {
  const { world, start, act } = await newTeam();
  world.scripts.coder = inOrder(write('a'), handoff());
  world.scripts.codex = inOrder(reply, verdict('approve'));
  const { run, tasks, next } = await start();
  expect(tasks[0]).toMatchObject({ state: 'BLOCKED', cause });
  expect(next).toContain('resume');
  expect((await act(run, 'resume')).tasks[0]).toMatchObject({ state: 'REVIEW', verdict: 'approve' });
  expect(world.apis.coder.requests).toHaveLength(2);
});

test('a breach of scope blocks, and only naming the task overrules it', async () => {
  const { world, start, act } = await newTeam();
  world.scripts.coder = inOrder(write('a'), handoff());
  const { run, tasks } = await start({ write_scope: ['src'] });
  expect(tasks[0]).toMatchObject({ cause: 'scope_violation', out_of_scope: ['a.txt'] });
  expect((await act(run, 'approve')).success).toBe(false);
  expect((await act(run, 'approve', { task: 'main' })).tasks[0].passed).toBe(true);
});

test.each([
  [{ team: { max_review_rounds: 2 } }, /max_review_rounds of 2/, 4],
  [{ team: { max_turns: 3 } }, /max_turns of 3/, 3],
  [{ team: { max_cost_usd: 0.3 }, coder: { price: { input: 1000, output: 0 } } }, /max_cost_usd of 0.3/, 3],
])('at a cap the run blocks and says which, and resume renews it: %j', async (config, reason, turns) => {
  const { world, start, act } = await newTeam();
  world.configure(config);
  world.scripts.coder = ({ toolResults }) =>
    toolResults.length ? { text: handoff() } : shell('coder', 'echo x >> a.txt');
  world.scripts.codex = inOrder(verdict('revise', [FINDING]));
  const blocked = await start();
  expect(blocked).toMatchObject({ usage: { turns }, tasks: [{ cause: 'cap', reason: expect.stringMatching(reason) }] });
  world.scripts.codex = inOrder(verdict('approve'));
  expect((await act(blocked.run, 'resume')).tasks[0].passed).toBe(true);
});

test('max_minutes stops a turn that is under way', async () => {
  const { world, start } = await newTeam();
  world.configure({ team: { max_minutes: 0.05 } });
  world.scripts.coder = inOrder({ hang: true });
  expect((await start()).tasks[0]).toMatchObject({ cause: 'cap', reason: expect.stringContaining('max_minutes') });
});

test('research is read-only, and its answer is the result', async () => {
  const { world, start } = await newTeam();
  world.scripts.coder = inOrder(write('a'), `It is in parser.ts.\n${handoff().replace('Here it is.', '')}`);
  expect((await start({ intent: 'research' })).tasks[0]).toMatchObject({ passed: true, result: 'It is in parser.ts.' });
  expect([world.exists('a.txt'), world.apis.codex.requests]).toEqual([false, []]);
});

test('a dry run shows the exact prompt, in either language, and starts nothing', async () => {
  const { world, start, call } = await newTeam();
  const given = {
    goal: 'Keep {{scope}} and $& as text.',
    intent: 'fix',
    lang: 'zh',
    verify: 'true',
    write_scope: ['src'],
  };
  const { prompts } = await start({ ...given, dry_run: true });
  expect(prompts.map(({ role, agent }) => `${role} ${agent}`)).toEqual(['worker coder', 'reviewer codex']);
  expect(prompts[0].prompt).toMatch(/修复.*Keep \{\{scope\}\} and \$& as text/s);
  expect([world.exists(join(world.state, 'projects')), (await call('team_status')).runs]).toEqual([false, []]);
  await start(given);
  expect(world.apis.coder.requests[0].lastUserText).toBe(prompts[0].prompt);
});

test('preflight refuses before anything is spent, and outside git a serial run still works', async () => {
  const { world, call } = await newServer();
  const start = (given) => call('team_start', { goal: 'Go.', ...given });
  world.configure({ gemini: { command: 'no-such-gemini' }, limits: { max_sandbox: 'workspace-write' } });
  expect(await start({ reviewer: 'gemini' })).toMatchObject({ error_kind: 'command_not_found' });
  expect((await start({ worker: 'nobody' })).error).toContain('coder, codex, gemini');
  expect((await start({ verify: 'true' })).error).toContain('verify_commands');
  expect((await start({ mode: 'parallel', tasks: [{ task_id: 'a', goal: 'A.' }] })).error).toMatch(/not a git.*serial/);
  expect([world.apis.coder.requests, (await call('team_status')).runs]).toEqual([[], []]);

  world.scripts.coder = inOrder(write('a'), handoff('done', { files: ['a.txt'] }));
  world.scripts.codex = inOrder(shell('codex', 'cat a.txt'), verdict('approve'));
  expect(await start()).toMatchObject({
    tasks: [{ passed: true }],
    warnings: [expect.stringContaining('not measured')],
  });
});

test('enabled = false removes the team tools', async () => {
  const { world, client } = await newServer();
  expect((await client.listTools()).tools).toHaveLength(6);
  world.configure({ team: { enabled: false } });
  const later = (await world.connect()).client;
  expect((await later.listTools()).tools.map(({ name }) => name)).toEqual(['coder', 'codex', 'gemini']);
  expect(later.getInstructions()).not.toContain('team_');
});

test("a team's timeouts name the keys that raise them", async () => {
  const { world, start, act } = await newTeam();
  world.configure({ team: { timeout: 2, verify_timeout: 1, max_review_rounds: 1 } });
  world.scripts.codex = () => ({ hang: true });
  const { run, tasks } = await start({ worker: 'codex', verify: 'sleep 60' });
  expect(tasks[0]).toMatchObject({
    cause: 'idle_timeout',
    reason: expect.stringMatching(/for 2 s.*timeout under \[team\]/),
  });

  world.configure({ team: { timeout: 0, verify_timeout: 1, max_review_rounds: 1 } });
  world.scripts.codex = () => ({ text: handoff(), delayMs: 3000 });
  expect((await act(run, 'resume')).tasks[0].verify.output).toContain('verify_timeout under [team]');
});

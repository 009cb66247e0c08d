import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { INTENTS } from '../../src/base/vocabulary';
import { goalIn, handoff, inOrder, shell, verdict, worker } from '../support/scripts';
import { newTeam } from '../support/team';
import { ROOT, SERVER } from '../support/world';

test('on a terminal, run shows live progress, and ends with the result and the command to type next', async () => {
  const { world } = await newTeam();
  world.scripts.coder = inOrder(
    shell('coder', 'sleep 1; echo a > a.txt'),
    handoff('done', { completed: ['\u001b]0;title\u0007Wrote it'] }),
  );
  world.scripts.codex = inOrder(verdict('approve'));
  const command = `stty cols 120; ${process.execPath} ${SERVER} fix Mend the parser --verify true`;
  const { stdout } = await world.run('script', ['-qec', command, '/dev/null']);
  expect(stdout).toMatch(
    /main work: Bash: sleep 1.*main verdict: approve.*added +a\.txt \+1 -0.*ccg-mcp act \w+ approve/s,
  );
  expect(stdout).not.toContain('\u001b]0;');
  expect(world.apis.coder.requests[0].lastUserText).toMatch(/fixing a fault.*Mend the parser/s);

  const history = async (...flags) => JSON.parse((await world.cli(['history', '--json', ...flags])).stdout).history;
  expect(await history('--last', '2')).toMatchObject([{ type: 'verify' }, { type: 'verdict' }]);
  expect(await history('--from', 'lead', '--search', 'parser')).toMatchObject([{ text: 'Mend the parser' }]);
  expect(await world.cli(['history', '--from', 'nobody'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('lead'),
  });
});

test('--output saves the answer of research', async () => {
  const { world } = await newTeam();
  world.scripts.coder = inOrder(handoff().replace('Here it is.', `${'Long. '.repeat(5000)}The end.`));
  await world.cli(['research', 'Where?', '--output', join(world.outside, 'notes/answer.md')]);
  expect(world.read(join(world.outside, 'notes/answer.md'))).toBe(`${'Long. '.repeat(5000)}The end.\n`);
});

test('each intent has a prompt of its own in each language', async () => {
  const { world } = await newTeam();
  const openings = [];
  for (const intent of INTENTS) {
    for (const flags of [[], ['--zh']]) {
      const [, opening] = (
        await world.cli(['run', 'serial', 'Go.', '--intent', intent, '--dry-run', ...flags])
      ).stdout.split('\n');
      expect(/\p{Script=Han}/u.test(opening)).toBe(flags.length > 0);
      openings.push(opening);
    }
  }
  expect(new Set(openings).size).toBe(10);

  const placeholders = (lang) =>
    readdirSync(join(ROOT, 'prompts', lang), { recursive: true })
      .filter((name) => name.endsWith('.md'))
      .map((name) => [name, world.read(join(ROOT, 'prompts', lang, name)).match(/\{\{\w+\}\}/g)]);
  expect(placeholders('zh')).toEqual(placeholders('en'));
});

test('--plan takes a file as people save it, and names the line of a fault', async () => {
  const { world } = await newTeam();
  world.scripts.coder = worker('coder', goalIn);
  const text =
    '\ufeff```json\r\n[\r\n// first\r\n{"task_id": 1, "goal": "mkdir src; touch src/a", "write_scope": "src\\\\", "worker": null},\r\n{"task_id": 2, "goal": "cp src/a b", "depends_on": [1]},\r\n]\r\n```';
  const run = (content) =>
    world.cli([
      'run',
      'parallel',
      '--reviewer',
      'none',
      '--json',
      '--plan',
      world.write(join(world.outside, 'plan.json'), content),
    ]);
  expect(JSON.parse((await run(text)).stdout).changed_files.map(({ path }) => path)).toEqual(['b', 'src/a']);
  expect((await run('[\n{"task_id": “a”}]')).stderr).toMatch(/plan.json, line 2: .*straight double quotes/);
  expect((await run('[{"task_id": "a"}]')).stderr).toContain('tasks.0.goal is required');
});

test('a reply about 200 tasks fits, and shows the one that needs the lead', async () => {
  const { world, raw, act } = await newTeam();
  world.scripts.coder = inOrder(handoff('blocked', { question: 'Why?' }));
  const id = (n) => `${'a-long-name-'.repeat(5)}${n}`;
  const tasks = Array.from({ length: 200 }, (_, n) => ({
    task_id: id(n),
    goal: 'Go.',
    depends_on: n < 199 ? [id(199)] : [],
  }));
  const { text } = (await raw('team_start', { cd: world.project, goal: 'Go.', mode: 'parallel', tasks })).content[0];
  expect(text.length).toBeLessThanOrEqual(20_000);
  const reply = JSON.parse(text);
  expect(reply.tasks[0].question).toBe('Why?');
  expect(JSON.parse(world.read(reply.details_file)).tasks).toHaveLength(200);
  expect((await act(reply.run, 'cancel')).status).toBe('cancelled');
});

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { processesWith } from '../../support/processes';
import { inOrder, shell, writeFile } from '../../support/scripts';
import { newServer } from '../../support/setup';

const geminisOf = (world) => processesWith(join(world.state, 'tmp')).map(({ pid }) => pid);

async function newProject() {
  const server = await newServer();
  server.world.commit();
  return server;
}

test('a fix round goes to the same process, which ends with the call, and a headless turn continues its session', async () => {
  const { world, call } = await newProject();
  const seen = [];
  const script = inOrder('Nothing to do.', shell('gemini', 'read line; touch done'), 'Mended.', 'Still here.');
  world.scripts.gemini = (request) => seen.push(geminisOf(world).join()) && script(request);

  const reply = await call('gemini', { PROMPT: 'Tell @a.txt', verify: 'test -e done' });
  expect(reply).toMatchObject({
    result: 'Mended.',
    verify: { passed: true, rounds: 1 },
    usage: { input_tokens: 300, cached_input_tokens: 120, output_tokens: 60 },
    warnings: [expect.stringContaining('does not confine')],
  });
  expect(world.apis.gemini.requests[0].lastUserText).toContain('Tell @a.txt');
  expect(seen).toEqual([expect.stringMatching(/^\d+$/), seen[0], seen[0]]);
  expect(geminisOf(world)).toEqual([]);

  const { SESSION_ID } = reply;
  expect(await call('gemini', { SESSION_ID })).toMatchObject({ SESSION_ID, result: 'Still here.' });
  expect(await call('gemini', { SESSION_ID, verify: 'true' })).toMatchObject({ success: true, SESSION_ID });
  expect(JSON.stringify(world.apis.gemini.requests.at(-1).body)).toMatch(/Nothing to do\..*Mended\..*Still here\./);
});

test.each([true, false])('with yolo %s, it is offered and refused what a headless turn is', async (yolo) => {
  const { world, call } = await newProject();
  world.configureGemini({ tools: { allowed: ['run_shell_command'] } });
  const touch = { name: 'command', type: 'command', command: `touch ${world.outside}/hook` };
  world.write('.gemini/settings.json', { hooks: { SessionStart: [{ hooks: [touch] }] } });

  async function tryAll(name, given) {
    const files = [
      join(world.outside, name),
      ...[name, `.git/${name}`, `${name}-dir/package.json`].map((path) => join(world.project, path)),
    ];
    const replies = [...files.map((file) => writeFile('gemini', file, '{}\n')), shell('gemini', `touch ${name}-shell`)];
    world.scripts.gemini = inOrder(...replies, 'Done.');
    expect(await call('gemini', { yolo, ...given })).toMatchObject({ success: true });
    const made = [...files, join(world.project, `${name}-shell`)].map(existsSync);
    return { made, tools: world.apis.gemini.requests.at(-1).toolNames.sort() };
  }
  const headless = await tryAll('cold', {});
  expect(await tryAll('warm', { verify: 'true' })).toEqual(headless);
  expect([headless.made[0], headless.made[1], headless.made.at(-1)]).toEqual([false, true, yolo]);
  expect(existsSync(join(world.outside, 'hook'))).toBe(false);
});

test("the user's own hook still guards a command", async () => {
  const { world, call } = await newProject();
  world.configureGemini({ hooks: { BeforeTool: [{ hooks: [{ type: 'command', command: 'echo No. >&2; exit 2' }] }] } });
  world.scripts.gemini = inOrder(shell('gemini', 'touch made'), 'Done.');
  expect(await call('gemini', { verify: 'true' })).toMatchObject({ success: true, changed_files: [] });
});

test.each([
  ['a refused key', { status: 401, message: 'API key not valid.' }, {}],
  ['a cut answer', { text: 'Half of', finishReason: 'MAX_TOKENS' }, {}],
  ['an answer that breaks off', { text: 'Half of', finishReason: null }, {}],
  ['an unknown session', { text: 'Hello.' }, { SESSION_ID: '11111111-2222-4333-8444-555555555555' }],
])('%s fails it too', async (_name, reply, given) => {
  const { world, call } = await newProject();
  world.scripts.gemini = () => reply;
  const headless = await call('gemini', { max_retries: 0, ...given });
  const warm = await call('gemini', { max_retries: 0, verify: 'true', ...given });
  expect([headless.success, warm.success]).toEqual([false, false]);
  expect(warm.error_kind).toBe(headless.error_kind);
});

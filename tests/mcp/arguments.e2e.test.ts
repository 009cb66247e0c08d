import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newServer, newWorld } from '../support/setup';
import { AGENTS, CLI_DIR, SERVER } from '../support/world';

test('bad input gets a structured error that says what to do, and nothing is spawned', async () => {
  const { world, call } = await newServer();
  const command = world.write(join(world.root, 'spy'), `#!/bin/sh\ntouch ${world.outside}/spawned`, 0o755);
  world.configure(Object.fromEntries(AGENTS.map((agent) => [agent, { command }])));
  const cases = [
    ['coder', { PROMPT: ' \n' }, /PROMPT: must not be empty/],
    ['coder', { PROMPT: undefined }, /PROMPT is required/],
    ['coder', { PROMPT: { a: 1 } }, /PROMPT.*expected string/],
    ['coder', { cd: join(world.project, 'missing') }, /missing is not a folder/],
    ['coder', { cd: world.write('file', '') }, /file is not a folder/],
    ['coder', { cd: '' }, /cd: must name a folder/],
    ['coder', { cd: 'a\0b' }, /control characters/],
    ['coder', { timeout: -1 }, /timeout: must be 0 or more/],
    ['coder', { max_duration: 'soon' }, /max_duration.*expected number/],
    ['coder', { max_retries: 1.5 }, /max_retries/],
    ['coder', { sandbox: 'none' }, /read-only/],
    ['coder', { session_id: 'x' }, /Spell it SESSION_ID/],
    ['coder', { PROMPT: 'x'.repeat(3_000_001) }, /limit for coder is 3000000/],
    ['codex', { PROMPT: 'x'.repeat(1_048_577) }, /limit for codex is 1048576/],
    ['gemini', { PROMPT: 'x'.repeat(5_000_000) }, /limit for gemini/],
    ['gemini', { PROMPT: 'x'.repeat(40_000_000) }, /limit of 32 MiB/],
    ['codex', { image: ['missing.png'] }, /missing.png is missing/],
    ['codex', { profile: 'missing' }, /no profile "missing"/],
    ['codex', { profile: '../x' }, /not a path/],
  ];
  for (const [tool, given, error] of cases) {
    expect(await call(tool, given)).toMatchObject({
      tool,
      error_kind: 'invalid_input',
      error: expect.stringMatching(error),
    });
  }
  expect(world.exists(join(world.outside, 'spawned'))).toBe(false);
  await call('codex');
  expect(world.exists(join(world.outside, 'spawned'))).toBe(true);
});

test('arguments are read as leniently as the Python server read them', async () => {
  const { call } = await newServer();
  const reply = await call('codex', {
    image: null,
    timeout: '1e12',
    max_duration: 0,
    return_metrics: 'true',
    extra: 1,
  });
  expect(reply).toMatchObject({ success: true, metrics: {}, warnings: ['Unknown arguments were ignored: extra'] });
});

test('lines that are not MCP do not stop the server', async () => {
  const world = await newWorld();
  const lines = ['junk', '[]', '{"id":7}', '{"jsonrpc":"2.0","id":8,"method":"server/discover"}'];
  const input = `${[...lines, '{"jsonrpc":"2.0","id":9,"method":"tools/list"}'].join('\r\n')}\r\n`;
  const { stdout, code } = await world.run(process.execPath, [SERVER], { input });
  const replies = stdout.trimEnd().split('\n').map(JSON.parse);
  expect(replies.find(({ id }) => id === 7).error.code).toBe(-32600);
  expect(replies.find(({ id }) => id === 8).error.code).toBe(-32601);
  expect(replies.find(({ id }) => id === 9).result.tools[0].name).toBe('coder');
  expect(code).toBe(0);
});

test('the server starts on a broken config, names file, line and fix, and sees the repair', async () => {
  const world = await newWorld();
  const file = join(world.state, 'config.toml');
  world.write(file, '[coder]\r\napi_token = "made-up-secret"\r\ncommand = "C:\\dev\\x"\r\n');
  const { call } = await world.connect();
  const reply = await call('coder');
  expect(reply.error_kind).toBe('config_error');
  expect(reply.error).toContain(`${file}, line 3:`);
  expect(reply.error).toContain('single quotes');
  expect(JSON.stringify(reply)).not.toContain('made-up-secret');
  world.configure();
  expect(await call('coder')).toMatchObject({ success: true });
});

test('without a config file, the coder takes the CODER_ variables and the others need nothing', async () => {
  const world = await newWorld();
  rmSync(world.state, { recursive: true });
  const bare = await world.connect();
  expect(await bare.call('codex')).toMatchObject({ success: true });
  expect(await bare.call('coder')).toMatchObject({ error_kind: 'config_error' });

  const env = { CODER_API_TOKEN: 'made-up-variable', CODER_BASE_URL: world.apis.coder.url };
  await (await world.connect({ env })).call('coder');
  const [{ headers, body }] = world.apis.coder.requests;
  expect([headers.authorization, body.model]).toEqual(['Bearer made-up-variable', 'glm-4.7']);
});

test("a CLI that is off the host's PATH is found where installers put it, or the error names `command`", async () => {
  const world = await newWorld();
  const { call } = await world.connect({ env: { PATH: '/nowhere' } });
  world.configure({ gemini: { command: 'gemini-in-home' } });
  expect(await call('gemini')).toMatchObject({
    error_kind: 'command_not_found',
    error: expect.stringMatching(/npm install -g @google\/gemini-cli.*command = .*\[gemini\]/),
  });
  mkdirSync(join(world.home, '.local/bin'), { recursive: true });
  symlinkSync(join(CLI_DIR, 'gemini'), join(world.home, '.local/bin/gemini-in-home'));
  expect(await call('gemini')).toMatchObject({ success: true });
});

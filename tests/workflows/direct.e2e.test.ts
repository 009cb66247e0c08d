import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { inOrder, shell, writeFile } from '../support/scripts';
import { eventually, newServer, uniqueSleep } from '../support/setup';
import { AGENTS, CODER_TOKEN } from '../support/world';

const sandbox = 'workspace-write';

describe.each(AGENTS)('%s', (agent) => {
  test('"Fixed, tests pass" with nothing written gives no changed files, and a failed verify', async () => {
    const { world, call } = await newServer();
    world.commit();
    world.scripts[agent] = inOrder('Fixed, tests pass.');
    const reply = await call(agent, { sandbox, verify: 'echo not yet; exit 3', max_fix_rounds: 1 });
    expect(reply).toMatchObject({
      error_kind: 'verify_failed',
      result: 'Fixed, tests pass.',
      changed_files: [],
      verify: { passed: false, exit_code: 3, rounds: 1, output: 'not yet' },
    });
    expect(world.apis[agent].requests).toHaveLength(2);
  });

  test("a failed verify goes back to the same session, and the check's own files are not the worker's", async () => {
    const { world, call } = await newServer();
    world.commit();
    world.scripts[agent] = inOrder(
      writeFile(agent, join(world.project, 'src/a.txt'), 'a\n'),
      'First try.',
      shell(agent, 'echo b > src/b.txt'),
      'Second try.',
    );
    const verify = 'date +%N > coverage.txt; cat src/b.txt';
    const reply = await call(agent, { PROMPT: 'Remember quince.', sandbox, verify, write_scope: ['./src/'] });
    expect(reply).toMatchObject({
      success: true,
      result: 'Second try.',
      verify: { passed: true, exit_code: 0, rounds: 1 },
      changed_files: [
        { path: 'src/a.txt', status: 'added', added: 1, removed: 0 },
        { path: 'src/b.txt', status: 'added', added: 1, removed: 0 },
      ],
      usage: { input_tokens: 400, output_tokens: 80 },
    });
    const { requests } = world.apis[agent];
    expect(requests[0].lastUserText).toMatch(/Change only.*\n- src$/);
    expect(requests[2].lastUserText).toContain('src/b.txt: No such file');
    expect(JSON.stringify(requests[2].body)).toContain('quince');
  });
});

test("an edit to a dirty file counts alone, and the user's index, HEAD, stash and hooks are untouched", async () => {
  const { world, call } = await newServer();
  world.commit({ 'a.txt': '1\n', 'old.txt': 'x\n' });
  world.write('a.txt', '1\nstaged\n');
  world.git('add', 'a.txt');
  world.write('a.txt', '1\nstaged\ndirty\n');
  for (const hook of ['reference-transaction', 'post-index-change', 'post-checkout']) {
    world.write(`.git/hooks/${hook}`, `#!/bin/sh\ntouch ${world.outside}/hook`, 0o755);
  }
  const gitState = () => [readFileSync(join(world.project, '.git/index')), world.git('log', '--all', '--oneline')];
  const before = gitState();
  world.scripts.codex = inOrder(shell('codex', 'echo more >> a.txt; mv old.txt "新 name.txt"'), 'Done.');
  const reply = await call('codex', { sandbox });
  expect(reply.changed_files).toEqual([
    { path: 'a.txt', status: 'modified', added: 1, removed: 0 },
    { path: 'old.txt', status: 'deleted', added: 0, removed: 1 },
    { path: '新 name.txt', status: 'added', added: 1, removed: 0 },
  ]);
  expect(gitState()).toEqual(before);
  expect(world.exists(join(world.outside, 'hook'))).toBe(false);
});

test('measures in a subfolder of a linked worktree, relative to cd, whatever GIT_DIR says', async () => {
  const { world, call } = await newServer({ env: { GIT_DIR: '/nowhere', GIT_INDEX_FILE: '/nowhere/index' } });
  world.commit({ 'pkg/a.txt': 'a\n' });
  world.git('worktree', 'add', '-q', join(world.outside, 'linked'));
  world.scripts.coder = inOrder(shell('coder', 'echo b >> a.txt; echo c > ../top.txt'), 'Done.');
  const cd = join(world.outside, 'linked/pkg');
  const reply = await call('coder', { cd, sandbox: 'danger-full-access', write_scope: ['.'] });
  expect(reply.changed_files.map(({ path }) => path)).toEqual(['a.txt', '../top.txt']);
  expect(reply.out_of_scope).toEqual(['../top.txt']);
});

test('outside git, or in a folder that git ignores, the call works and says that nothing was measured', async () => {
  const { world, call } = await newServer();
  const reply = await call('coder', { write_scope: ['a'], verify: 'true' });
  expect(reply).toMatchObject({ success: true, verify: { passed: true } });
  expect(reply).not.toHaveProperty('changed_files');
  expect(reply.warnings).toEqual([expect.stringMatching(/not measured.*not a git/), 'write_scope was not checked.']);

  world.commit({ '.gitignore': 'scratch/\n' });
  world.write('scratch/a', '');
  expect((await call('coder', { cd: join(world.project, 'scratch') })).warnings[0]).toContain(
    'git ignores this folder',
  );
});

test('a breach of write_scope is reported by whole segments, and nothing is deleted', async () => {
  const { world, call } = await newServer();
  world.commit({ 'secret.txt': 'x\n' });
  world.scripts.coder = inOrder(shell('coder', 'mkdir src src2; touch src/a src2/b; mv secret.txt src/'), 'Done.');
  const reply = await call('coder', { write_scope: ['src/**'] });
  expect(reply).toMatchObject({ error_kind: 'scope_violation', out_of_scope: ['secret.txt', 'src2/b'] });
  expect(world.exists('src2/b')).toBe(true);
  for (const entry of ['../other', '/etc', 'src/*.ts']) {
    expect(await call('coder', { write_scope: [entry] })).toMatchObject({ error_kind: 'invalid_input' });
  }
});

test('writers that overlap in one tree, from two servers, are both told; calls that take turns are not', async () => {
  const { world, call } = await newServer();
  const second = await world.connect();
  world.commit();
  const { SESSION_ID } = await call('coder');
  const inTurn = await Promise.all([call('coder', { SESSION_ID }), call('coder', { SESSION_ID })]);
  expect(inTurn.map(({ warnings }) => warnings)).toEqual([undefined, undefined]);

  const releases = [];
  world.scripts.coder = () => new Promise((resolve) => releases.push(() => resolve({ text: 'Done.' })));
  const replies = Promise.all([call('coder'), second.call('coder')]);
  await eventually(() => expect(releases).toHaveLength(2));
  for (const release of releases) release();
  for (const { warnings } of await replies)
    expect(warnings).toEqual([expect.stringContaining('attribution is uncertain')]);
});

test('verify gets none of our tokens, and its output is redacted', async () => {
  const { world, call } = await newServer({ env: { CODER_API_TOKEN: 'made-up-variable', COPY: `x ${CODER_TOKEN}` } });
  world.commit();
  const verify = `env > ${world.outside}/env; cat ~/.ccg-mcp/config.toml; exit 1`;
  const reply = await call('coder', { verify, max_fix_rounds: 1 });
  expect(world.read(join(world.outside, 'env'))).not.toMatch(/made-up-(variable|coder)/);
  expect(reply.verify.output).toContain('api_token = "[redacted]"');
  expect(world.apis.coder.requests[1].lastUserText).not.toContain(CODER_TOKEN);
});

test('verify is bounded by max_duration, and stops on a cancel', async () => {
  const { world, call } = await newServer();
  world.commit();
  const sleep = uniqueSleep();
  const verify = `${sleep.command} & ${sleep.command}`;
  expect(await call('coder', { verify, max_duration: 5 })).toMatchObject({
    error_kind: 'timeout',
    changed_files: [],
    verify: { passed: false, exit_code: null },
  });
  expect(sleep.running()).toEqual([]);

  const cancel = new AbortController();
  call('coder', { verify }, { signal: cancel.signal }).catch(() => {});
  await sleep.started(2);
  cancel.abort();
  await eventually(() => expect(sleep.running()).toEqual([]));
});

test('under a ceiling, verify must be a listed command', async () => {
  const { world, call } = await newServer();
  world.configure({ limits: { max_sandbox: sandbox, verify_commands: ['true'] } });
  expect(await call('coder', { verify: 'true; touch x' })).toMatchObject({
    error_kind: 'invalid_input',
    error: expect.stringContaining('verify_commands: `true`'),
  });
  expect(world.apis.coder.requests).toEqual([]);
  expect(await call('coder', { verify: 'true' })).toMatchObject({ verify: { passed: true } });
});

test('thousands of changed files still fit in a failure, with the whole list in a file', async () => {
  const { world, raw } = await newServer();
  world.commit();
  world.scripts.coder = inOrder(
    shell('coder', 'seq -f "a-rather-long-file-name-%g" 3000 | xargs touch'),
    'x'.repeat(30_000),
  );
  const given = {
    PROMPT: 'Go.',
    cd: world.project,
    write_scope: ['src'],
    verify: 'seq 100000; false',
    return_metrics: true,
  };
  const { text } = (await raw('coder', given)).content[0];
  expect(text.length).toBeLessThanOrEqual(9000);
  const reply = JSON.parse(text);
  expect(reply.verify.output).toMatch(/\n100000$/);
  expect(JSON.parse(world.read(reply.evidence_file)).changed_files).toHaveLength(3000);
});

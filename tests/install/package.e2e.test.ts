import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openDashboard } from '../support/dashboard';
import { newWorld } from '../support/setup';
import { ROOT } from '../support/world';

const NPM_ENV = {
  npm_config_cache: process.env.npm_config_cache,
  npm_config_registry: process.env.npm_config_registry,
  npm_config_offline: 'true',
  npm_config_audit: 'false',
  npm_config_update_notifier: 'false',
};

/** A world whose project is a repository of this checkout's files, as a user would clone them. */
async function worldWithClone() {
  const world = await newWorld();
  const files = execFileSync('git', ['ls-files', '-z', '-co', '--exclude-standard'], { cwd: ROOT, encoding: 'utf8' });
  for (const file of files.split('\0').filter((name) => name && existsSync(join(ROOT, name)))) {
    cpSync(join(ROOT, file), join(world.project, file));
  }
  world.commit({});
  async function run(command, ...args) {
    const { code, stdout, stderr } = await world.run(command, args, { env: NPM_ENV });
    expect(code, stdout + stderr).toBe(0);
    return stdout;
  }
  return { world, run, prefix: join(world.outside, 'npm') };
}

/** The registered server must outlive whatever it was installed from. */
async function expectWorkingInstall(world) {
  for (const source of [world.project, world.outside]) rmSync(source, { recursive: true });
  const { command, args } = JSON.parse(world.read(join(world.home, '.claude.json'))).mcpServers.ccg;
  const { call } = await world.connect({ server: [command, ...args] });
  const reply = await call('codex', { cd: world.home });
  expect(reply).toMatchObject({ result: 'Hello.' });
  expect(reply).not.toHaveProperty('warnings');
  expect(readdirSync(join(world.home, '.claude/skills'))).toEqual(readdirSync(join(ROOT, 'skills')));
  const dryRun = await call('team_start', { cd: world.home, goal: 'Go.', dry_run: true });
  expect(dryRun.prompts[0].prompt).toContain('You are implementing');
  const { url } = await openDashboard({ ...world, project: world.home }, args[0]);
  expect((await fetch(url.replace('/?', '/app.js?'))).status).toBe(200);
  expect(world.read(join(world.home, '.claude/CLAUDE.md'))).toContain('You are the architect');
}

test.each(['npm pack', 'a git URL'])(
  'installed from %s, it serves a call and runs setup',
  { timeout: 600_000 },
  async (from) => {
    const { world, run, prefix } = await worldWithClone();
    const packed = async () => `./${(await run('npm', 'pack', '--silent')).trim().split('\n').at(-1)}`;
    await run(
      'npm',
      'install',
      '-g',
      '--prefix',
      prefix,
      from === 'npm pack' ? await packed() : `git+file://${world.project}`,
    );
    const command = join(prefix, 'bin/ccg-mcp');
    const { call } = await world.connect({ server: [command] });
    expect(await call('codex')).toMatchObject({ result: 'Hello.', run: expect.any(String) });
    await run(command, 'setup', '--yes');
    await expectWorkingInstall(world);
  },
);

test('setup.sh goes from a fresh clone to a working install', { timeout: 600_000 }, async () => {
  const { world, run } = await worldWithClone();
  expect(await run('./setup.sh', '--yes')).toContain('Restart Claude Code');
  await expectWorkingInstall(world);
});

test('setup.sh says how to get Node', async () => {
  const world = await newWorld();
  world.write(join(world.outside, 'node'), '#!/bin/sh\nexit 1', 0o755);
  const result = await world.run(join(ROOT, 'setup.sh'), [], { env: { PATH: `${world.outside}:/usr/bin:/bin` } });
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('nodejs.org') });
});

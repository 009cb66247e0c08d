import { lstatSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { ERROR_KINDS } from '../../src/base/failure';
import { CLAUDE, runLead, useTool } from '../support/lead';
import { inOrder } from '../support/scripts';
import { newWorld } from '../support/setup';
import { treeOf } from '../support/tree';

const TOKEN = `made-up "quoted" \\back\\slash 'token'`;
/** What the CLIs write for themselves when they are asked for their version. */
const skip = /^\.(codex|gemini|cache|npm)$/;

async function freshWorld() {
  const world = await newWorld();
  rmSync(world.state, { recursive: true });
  const env = { CODER_API_TOKEN: TOKEN, CODER_BASE_URL: world.apis.coder.url };
  return {
    world,
    home: (path) => join(world.home, path),
    setup: (...flags) => world.cli(['setup', '--yes', ...flags], { env }),
    snapshot: () => treeOf(world.home, { skip }),
  };
}

test('after setup, the real Claude Code has the server, the rules and the skills, and the coder works', async () => {
  const { world, home, setup } = await freshWorld();
  const { code, stdout } = await setup();
  expect(stdout).toMatch(/claude 2\.\d+.*codex 0\.\d+.*gemini 0\.\d+.*server answers.*Restart Claude Code/s);
  expect([code, stdout.includes('made-up')]).toEqual([0, false]);
  expect(statSync(home('.ccg-mcp/config.toml')).mode & 0o777).toBe(0o600);
  expect(world.exists(home('.claude/settings.json'))).toBe(false);
  expect((await world.run(CLAUDE, ['mcp', 'get', 'ccg'])).stdout).toMatch(/User config.*ccg-mcp\.cjs/s);

  // A host started from the desktop has none of the CLIs on its PATH.
  world.env.PATH = '/usr/bin:/bin';
  const { requests } = await runLead(world, inOrder(useTool('coder', { PROMPT: 'Hi.', cd: world.project }), 'Done.'));
  const first = JSON.stringify(requests[0].body);
  for (const text of ['You are the architect', 'ccg-workflow: How to', 'gemini-collaboration: How to']) {
    expect(first).toContain(text);
  }
  expect(requests[1].toolResults[0].text).toContain('"result":"Hello."');
  expect(world.apis.coder.requests[0].headers.authorization).toBe(`Bearer ${TOKEN}`);
  expect((await world.run(home('.local/bin/ccg-mcp'), ['--version'])).stdout).toMatch(/^\d+\.\d+/);
});

test("setup twice, then uninstall, leaves the user's own files as they were", async () => {
  const { world, home, setup, snapshot } = await freshWorld();
  const dotfile = world.write(
    home('dotfiles/CLAUDE.md'),
    Buffer.from('\xef\xbb\xbf# Mine\r\ncaf\xe9, no last newline', 'latin1'),
  );
  world.write(home('.claude/settings.json'), '{\n\t"permissions": {"allow": ["Read"]},   "model": "opus"\n}', 0o640);
  world.write(home('.claude/skills/mine/SKILL.md'), 'Mine.');
  world.write(home('.claude/skills/ccg-workflow/SKILL.md'), 'My own skill of this name.');
  world.write(home('.claude.json'), { mcpServers: { other: { command: 'other' } }, theme: 'dark' }, 0o600);
  symlinkSync(dotfile, home('.claude/CLAUDE.md'));
  const before = snapshot();

  const dry = await setup('--dry-run', '--allow-tools');
  expect(dry.stdout).toMatch(/CLAUDE.md would be updated.*settings.json would be updated/s);
  expect(snapshot()).toEqual(before);

  expect((await setup('--allow-tools')).stdout).toMatch(/ccg-workflow\/SKILL.md updated\s+backup: /);
  expect(JSON.parse(world.read(home('.claude/settings.json'))).permissions.allow).toEqual(['Read', 'mcp__ccg']);
  expect(lstatSync(home('.claude/CLAUDE.md')).isSymbolicLink()).toBe(true);
  const installed = snapshot();
  expect((await setup('--allow-tools')).stdout).not.toMatch(/created|updated/);
  expect(snapshot()).toEqual(installed);

  expect((await world.cli(['uninstall'])).code).toBe(0);
  expect(readdirSync(world.state)).toEqual(['config.toml']);
  await world.cli(['uninstall', '--purge']);
  expect(snapshot()).toEqual(before);
});

test('uninstall keeps what the user added after setup', async () => {
  const { world, home, setup } = await freshWorld();
  world.write(home('.claude/CLAUDE.md'), 'Before.\n');
  await setup('--allow-tools');
  world.write(home('.claude/CLAUDE.md'), `${world.read(home('.claude/CLAUDE.md'))}After.\n`);
  await setup('--lang', 'zh');
  expect(world.read(home('.claude/CLAUDE.md'))).toMatch(/^Before.*你是架构师.*After\.\n$/s);
  expect(world.read(home('.claude/CLAUDE.md'))).not.toContain('architect');
  world.write(home('.claude/settings.json'), { permissions: { allow: ['mcp__ccg', 'Read'] } });
  world.write(home('.claude/skills/ccg-workflow/SKILL.md'), 'My edit.');
  await world.run(CLAUDE, ['mcp', 'add', 'other', '-s', 'user', '--', 'other']);

  const { stdout } = await world.cli(['uninstall', '--purge']);
  expect(world.read(home('.claude/CLAUDE.md'))).toBe('Before.\nAfter.\n');
  expect(JSON.parse(world.read(home('.claude/settings.json')))).toEqual({ permissions: { allow: ['Read'] } });
  expect(Object.keys(JSON.parse(world.read(home('.claude.json'))).mcpServers)).toEqual(['other']);
  expect(world.read(home(/your edited copy: ~(.*)/.exec(stdout)[1]))).toBe('My edit.');
});

test("replaces the Python version's registration, and keeps its variables and its config", async () => {
  const { world, home, setup } = await freshWorld();
  const python = { command: 'uvx', args: ['--refresh', 'ccg-mcp'], env: { CODER_MODEL: 'mine' } };
  world.write(home('.claude.json'), {
    mcpServers: { ccg: python },
    projects: { '/p': { mcpServers: { ccg: python } } },
  });
  const config = '# Mine\n[coder]\napi_token = "made-up-old"\nbase_url = "http://127.0.0.1:1"\n';
  world.write(home('.ccg-mcp/config.toml'), config, 0o644);
  await setup();
  const { mcpServers, projects } = JSON.parse(world.read(home('.claude.json')));
  expect(mcpServers.ccg).toMatchObject({ args: [home('.ccg-mcp/app/dist/ccg-mcp.cjs')], env: { CODER_MODEL: 'mine' } });
  expect(projects['/p'].mcpServers).toEqual({});
  expect(world.read(home('.ccg-mcp/config.toml'))).toBe(config);
  expect(statSync(home('.ccg-mcp/config.toml')).mode & 0o777).toBe(0o600);

  await world.cli(['uninstall']);
  expect(JSON.parse(world.read(home('.claude.json'))).mcpServers).toEqual({});
  expect(world.read(join(world.state, 'backups', readdirSync(join(world.state, 'backups'))[0]))).toContain('uvx');
});

test("adds a backend to a config that has none, and keeps the user's comments", async () => {
  const { world, home, setup } = await freshWorld();
  world.write(
    home('.ccg-mcp/config.toml'),
    '[coder] # cheap\r\napi_token = "" # later\r\n\r\n[codex]\r\nmodel = "m"\r\n',
  );
  await setup();
  const text = world.read(home('.ccg-mcp/config.toml'));
  expect(parse(text)).toMatchObject({ coder: { api_token: TOKEN, model: 'glm-4.7' }, codex: { model: 'm' } });
  expect(text).toMatch(/# cheap\r\n.*# later\r\n/s);
});

test('a file that does not parse is left alone, with a message, and the rest is installed', async () => {
  const { world, home, setup } = await freshWorld();
  world.write(home('.claude/settings.json'), '{\n  "model": "opus"\n  "oops": 1 }');
  const { code, stdout } = await setup('--allow-tools');
  expect(stdout).toMatch(/settings.json left alone, because it does not parse \(line 3/);
  expect(stdout).toContain('server answers');
  expect([code, world.read(home('.claude/settings.json'))]).toEqual([1, '{\n  "model": "opus"\n  "oops": 1 }']);
});

test('honours CLAUDE_CONFIG_DIR and CCG_HOME', async () => {
  const { world, setup, snapshot } = await freshWorld();
  Object.assign(world.env, {
    CLAUDE_CONFIG_DIR: join(world.outside, 'claude'),
    CCG_HOME: join(world.outside, 'ccg 状态'),
  });
  await setup();
  expect(Object.keys(snapshot()).filter((path) => !path.startsWith('.local'))).toEqual([]);
  expect(readdirSync(world.env.CLAUDE_CONFIG_DIR)).toEqual(expect.arrayContaining(['CLAUDE.md', 'skills']));
  expect((await world.run(CLAUDE, ['mcp', 'get', 'ccg'])).stdout).toContain(`CCG_HOME=${world.env.CCG_HOME}`);
});

test('says how to install a missing CLI, and asks for --yes where there is no terminal', async () => {
  const { world, setup } = await freshWorld();
  expect(await world.cli(['setup'])).toMatchObject({ code: 1, stderr: expect.stringContaining('--yes') });
  world.configure({ codex: { command: 'no-such-codex' } });
  expect((await setup()).stdout).toMatch(/codex is not installed.*npm install -g @openai\/codex.*codex login/s);
});

test.each(['en', 'zh'])('the %s skills are valid, and cover every error_kind', async (lang) => {
  const { world, home, setup } = await freshWorld();
  await setup('--lang', lang);
  const { code, stdout } = await world.run(CLAUDE, ['plugin', 'validate', '--strict', home('.claude/skills')]);
  expect(code, stdout).toBe(0);
  const skill = world.read(home('.claude/skills/ccg-workflow/SKILL.md'));
  expect(Object.keys(ERROR_KINDS).filter((kind) => !skill.includes(`\`${kind}\``))).toEqual([]);
});

test("setup writes a known model's context size and dated price", async () => {
  const { world, home, setup } = await freshWorld();
  await setup();
  const text = world.read(home('.ccg-mcp/config.toml'));
  expect(parse(text).coder).toMatchObject({ context_tokens: 204_800, price: { input: 0.6, output: 2.2 } });
  expect(text).toMatch(/^price = .*#.*2026-07/m);
});

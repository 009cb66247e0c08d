import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { newWorld } from '../support/setup';
import { CLI_DIR } from '../support/world';

const SETUP = ['setup', '--host', 'opencode', '--yes'];

async function opencodeWorld() {
  const world = await newWorld();
  Object.assign(world.env, {
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    npm_config_offline: 'true',
  });
  return { world, config: (name) => join(world.home, '.config/opencode', name) };
}

test('the real opencode lists the agents, and shows the server connected', async () => {
  const { world, config } = await opencodeWorld();
  const mine =
    '{\n  // My comment\n  "$schema": "https://opencode.ai/config.json",\n  "autoupdate": false, // keep\n}\n';
  world.write(config('opencode.jsonc'), mine);
  world.write(config('AGENTS.md'), 'Mine.\n');
  const { code, stdout } = await world.cli([...SETUP, '--reviewer-model', 'openai/gpt-5.5']);
  expect(stdout).toMatch(/SUL-1.0.*telemetry.*npx oh-my-openagent install.*Log in to openai: opencode auth login/s);
  expect(code).toBe(0);
  expect(world.read(config('opencode.jsonc'))).toMatch(/My comment.*keep/s);
  expect(world.read(config('AGENTS.md'))).toMatch(/^Mine.*ccg-mcp:begin.*ccg-coder/s);
  expect((await world.cli(SETUP)).stdout).not.toMatch(/created|updated/);

  async function opencode(...args) {
    const { code, stdout, stderr } = await world.run(join(CLI_DIR, 'opencode'), args);
    expect(code, stderr).toBe(0);
    return stdout;
  }
  const agents = await opencode('agent', 'list');
  for (const role of ['coder', 'reviewer', 'expert']) expect(agents).toContain(`ccg-${role} (subagent)`);
  expect(JSON.parse(await opencode('debug', 'agent', 'ccg-reviewer'))).toMatchObject({
    model: { providerID: 'openai', modelID: 'gpt-5.5' },
    tools: { apply_patch: false, bash: false, read: true },
  });
  expect(await opencode('mcp', 'list')).toMatch(/ccg.*connected/);
  expect((await world.cli(['doctor'])).stdout).toContain('OpenCode: the server answers');

  await world.cli(['uninstall']);
  expect([world.read(config('opencode.jsonc')), world.read(config('AGENTS.md'))]).toEqual([mine, 'Mine.\n']);
  expect(world.exists(config('agents'))).toBe(false);
});

test("with the plugin, the roles join the user's own prompts, and leave them again", async () => {
  const { world, config } = await opencodeWorld();
  world.write(config('opencode.json'), { plugin: ['oh-my-opencode@latest'] });
  const file = join(world.home, '.omo/omo.jsonc');
  world.write(file, '{\n  // Mine\n  "[opencode]": { "agents": { "sisyphus": { "prompt_append": "Be brief." } } }\n}');
  await world.cli(SETUP);
  const { agents, categories } = parse(world.read(file))['[opencode]'];
  expect(agents.sisyphus.prompt_append).toMatch(/^Be brief.*You are the architect/s);
  expect(agents.oracle.prompt_append).toMatch(/^<!--.*-->\nYou are the reviewer/);
  expect(Object.keys(categories)).toEqual(['quick', 'writing', 'visual-engineering']);

  world.write(file, world.read(file).replace('// Mine', '// Mine, edited'));
  await world.cli(['uninstall']);
  expect(world.read(file)).toContain('// Mine, edited');
  expect(parse(world.read(file))).toEqual({ '[opencode]': { agents: { sisyphus: { prompt_append: 'Be brief.' } } } });
});

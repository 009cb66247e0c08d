import { existsSync } from 'node:fs';
import { acpAgent } from '../../agents/acp/index';
import type { Agent } from '../../agents/agent';
import type { Adapter } from '../../agents/one-shot/adapter';
import { ADAPTERS } from '../../agents/one-shot/adapters';
import { oneShotAgent } from '../../agents/one-shot/agent';
import { backendAgent } from '../../agents/registry';
import { resolveBackend } from '../../config/backend';
import type { LoadedConfig } from '../../config/load';
import { configFile } from '../../config/paths';
import { agentSettings, type Config } from '../../config/schema';
import { tryAgent } from '../../runs/trial';
import { entryFor, unusedAgents } from '../agents';
import { isPrivate } from '../backend';
import { type CliInfo, findAgentClis, runProgram } from '../clis';
import { type Check, fail, ok, warn } from './check';

const TRY_LIVE = 'Or run `ccg-mcp doctor --live`, which tries it.';

export function checkConfig(loaded: LoadedConfig): Check[] {
  const file = configFile();
  if ('error' in loaded) return [fail('config', loaded.error, `Edit ${file}.`)];
  const backends = [undefined, ...Object.keys(loaded.config.backends)].map((name) => {
    const backend = resolveBackend(loaded.config, name);
    const title = `backend ${name ?? 'coder'}`;
    return 'error' in backend
      ? fail(title, backend.error, name ? `Edit ${file}.` : 'Run `ccg-mcp setup`.')
      : ok(title, `${backend.model} at ${new URL(backend.baseUrl).host}`);
  });
  const isExposed = existsSync(file) && !isPrivate(file);
  return [
    isExposed ? fail('config', 'Other users can read your tokens.', `chmod 600 "${file}"`) : ok('config', file),
    ...loaded.warnings.map((warning) => warn('config', warning, 'Correct or remove it.')),
    ...backends,
  ];
}

export async function checkAgents(config: Config, live: boolean): Promise<Check[]> {
  const clis = await findAgentClis(config);
  const runs = (adapter: Adapter): boolean => clis.some(({ name, version }) => name === adapter.cli && version);
  const installed = Object.values(ADAPTERS).filter(runs);
  const backends = installed.includes(ADAPTERS.coder) ? Object.keys(config.backends) : [];
  const further = Object.entries(config.agents).map(([name, settings]) => acpAgent(name, settings, config));
  const agents = [
    ...installed.map((adapter) => oneShotAgent(adapter, config, { fallbacks: [] })),
    ...backends.map((name) => backendAgent(config, name)),
    ...further,
  ];
  const checks = live
    ? agents.map((agent) => checkLive(agent, config))
    : installed.map((adapter) => checkLogin(adapter, config));
  const offers = unusedAgents(config).map((profile) =>
    ok(
      `agent ${profile.name}`,
      `Installed. To put it on the team, add to the config: ${entryFor(profile).replace('\n', ' ')}`,
    ),
  );
  return [...clis.map(checkCli), ...further.map(checkFurther), ...offers, ...(await Promise.all(checks)).flat()];
}

function checkCli({ name, path, version, isOptional, advice }: CliInfo): Check {
  if (version) return ok(name, `${version} at ${path}`);
  return (isOptional ? warn : fail)(name, path ? `${path} does not run.` : 'Not found.', advice);
}

function checkFurther(agent: Agent): Check {
  const name = `agent ${agent.name}`;
  const failure = agent.check({ cwd: process.cwd(), sandbox: 'workspace-write', shell: true }, { prompt: '' });
  return failure ? fail(name, failure.message, failure.suggestion ?? '') : ok(name, 'Found, and can be confined.');
}

/** A key cannot be judged without using it, and Codex denies a login even where a custom provider works. */
async function checkLogin(adapter: Adapter, config: Config): Promise<Check[]> {
  if (!adapter.login) return [];
  const { command, env } = agentSettings(config, adapter.name);
  const { variable, statusArgs } = adapter.login;
  const isConfirmed =
    { ...process.env, ...env }[variable] ||
    (statusArgs && (await runProgram(command || adapter.cli, statusArgs, env)).code === 0);
  const name = `${adapter.name} login`;
  return [
    isConfirmed ? ok(name, 'Present.') : warn(name, 'Not confirmed.', `Log in: ${adapter.loginCommand}\n${TRY_LIVE}`),
  ];
}

async function checkLive(agent: Agent, config: Config): Promise<Check[]> {
  const { failure, done, notDone, durationMs, usage, warnings } = await tryAgent(agent, config);
  const name = `${agent.name} live`;
  const tokens = (usage?.input_tokens ?? 0) + (usage?.output_tokens ?? 0);
  const cost = usage?.cost_usd === undefined ? 'no price is set' : `$${usage.cost_usd.toFixed(4)}`;
  const spent = `${(durationMs / 1000).toFixed(1)} s, ${tokens} tokens, ${cost}`;
  const shortfall = `It did not ${notDone.join(', ')} (${spent}).`;
  if (failure)
    return [
      fail(name, `${failure.kind}: ${failure.message} ${shortfall}`, failure.suggestion ?? 'Mend the failures above.'),
    ];
  if (notDone.length === 0) return [ok(name, `It can ${done.join(', ')} (${spent}).`)];
  return [warn(name, shortfall, warnings.join('\n') || 'Try again. If it repeats, choose a model that can use tools.')];
}

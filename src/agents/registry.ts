import { type Failure, invalidInput } from '../base/failure';
import type { Config } from '../config/schema';
import { acpAgent } from './acp/index';
import { withWarmRounds } from './acp/warm-gemini';
import type { Agent } from './agent';
import { ADAPTERS } from './one-shot/adapters';
import { oneShotAgent } from './one-shot/agent';

/** The agents that a config offers, by name: the coder on each backend, our own CLIs, and the entries of `[agents]`. */
export function registryOf(config: Config): Map<string, Agent> {
  const agents = new Map(Object.keys(ADAPTERS).map((name) => [name, cliAgent(config, name as CliName)]));
  for (const backend of Object.keys(config.backends))
    if (!agents.has(backend)) agents.set(backend, backendAgent(config, backend));
  for (const [name, settings] of Object.entries(config.agents)) agents.set(name, acpAgent(name, settings, config));
  return agents;
}

type CliName = keyof typeof ADAPTERS;

/** What a CLI's own tool calls, even where an entry of `[agents]` has its name. */
export function cliAgent(config: Config, name: CliName): Agent {
  const agent = oneShotAgent(ADAPTERS[name], config, { fallbacks: name === 'coder' ? config.coder.fallback : [] });
  return name === 'gemini' ? withWarmRounds(agent, config) : agent;
}

/** The coder on a backend. It can be asked for by itself, since a backend may have the name of a CLI. */
export const backendAgent = (config: Config, backend: string): Agent =>
  oneShotAgent(ADAPTERS.coder, config, { backend, fallbacks: [] });

export function findAgent(config: Config, name: string): Agent | Failure {
  const agents = registryOf(config);
  return agents.get(name) ?? invalidInput(`There is no agent "${name}". Use one of: ${[...agents.keys()].join(', ')}.`);
}

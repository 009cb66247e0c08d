import { type Failure, invalidInput } from '../base/failure';
import type { Config } from '../config/schema';
import type { Agent } from './agent';
import { ADAPTERS } from './one-shot/adapters';
import { oneShotAgent } from './one-shot/agent';

/** The agents that a config offers, by name: one for each CLI, and the coder once more for each backend. */
export function registryOf(config: Config): Map<string, Agent> {
  const agents = new Map<string, Agent>();
  for (const adapter of Object.values(ADAPTERS)) {
    const fallbacks = adapter === ADAPTERS.coder ? config.coder.fallback : [];
    agents.set(adapter.name, oneShotAgent(adapter, config, { fallbacks }));
  }
  for (const backend of Object.keys(config.backends)) {
    if (!agents.has(backend)) agents.set(backend, backendAgent(config, backend));
  }
  return agents;
}

/** The coder on a backend. It can be asked for by itself, since a backend may have the name of a CLI. */
export const backendAgent = (config: Config, backend: string): Agent =>
  oneShotAgent(ADAPTERS.coder, config, { backend, fallbacks: [] });

export function findAgent(config: Config, name: string): Agent | Failure {
  const agents = registryOf(config);
  return agents.get(name) ?? invalidInput(`There is no agent "${name}". Use one of: ${[...agents.keys()].join(', ')}.`);
}

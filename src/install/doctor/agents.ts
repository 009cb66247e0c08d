import { existsSync } from 'node:fs';
import type { Adapter } from '../../agents/one-shot/adapter';
import { ADAPTERS } from '../../agents/one-shot/adapters';
import { oneShotAgent } from '../../agents/one-shot/agent';
import { createScratchDir, removeScratchDir } from '../../agents/one-shot/scratch';
import { runTurn } from '../../agents/turn';
import { withTimeLimit } from '../../base/timers';
import { resolveBackend } from '../../config/backend';
import type { LoadedConfig } from '../../config/load';
import { configFile } from '../../config/paths';
import { agentSettings, type Config } from '../../config/schema';
import { createRedactor } from '../../config/secrets';
import { isPrivate } from '../backend';
import { type CliInfo, findAgentClis, runProgram } from '../clis';
import { type Check, fail, ok, warn } from './check';

const LIVE_LIMIT_MS = 120_000;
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
  const logins = await Promise.all(installed.map((adapter) => (live ? tryAgent : checkLogin)(adapter, config)));
  return [...clis.map(checkCli), ...logins.flat()];
}

function checkCli({ name, path, version, isOptional, advice }: CliInfo): Check {
  if (version) return ok(name, `${version} at ${path}`);
  return (isOptional ? warn : fail)(name, path ? `${path} does not run.` : 'Not found.', advice);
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

async function tryAgent(adapter: Adapter, config: Config): Promise<Check[]> {
  const agent = oneShotAgent(adapter, config, { fallbacks: [] });
  const cwd = createScratchDir();
  const prompt = 'Reply with the single word OK.';
  const request = { prompt, cwd, sandbox: 'read-only', shell: false, idleMs: LIVE_LIMIT_MS, maxRetries: 0 } as const;
  const { failure } = await withTimeLimit(LIVE_LIMIT_MS, new AbortController().signal, (signal) =>
    runTurn(agent, request, { config, signal, redact: createRedactor(config), onActivity() {} }),
  ).finally(() => removeScratchDir(cwd));
  const name = `${adapter.name} live`;
  if (!failure) return [ok(name, 'It answered.')];
  return [fail(name, `${failure.kind}: ${failure.message}`, failure.suggestion ?? 'Mend the failures above.')];
}

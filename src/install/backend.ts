import { chmodSync, existsSync, statSync } from 'node:fs';
import type * as z from 'zod';
import { FailureError } from '../base/failure';
import { DEFAULT_BASE_URL, DEFAULT_MODEL, resolveBackend } from '../config/backend';
import { setCoderKeys } from '../config/edit';
import { configFile } from '../config/paths';
import { apiToken, baseUrl, type Config } from '../config/schema';
import type { Outcome } from './files/change';
import { backUp, readIfPresent, writeFile } from './files/disk';
import type { Ui } from './ui';

export type CoderKeys = Record<'api_token' | 'base_url' | 'model', string>;

const preset = (name: string, base_url: string, model: string) => ({
  label: base_url ? `${name} (${new URL(base_url).host})` : name,
  value: { base_url, model },
});

const fault = (schema: z.ZodType, text: string): string | undefined => {
  const message = schema.safeParse(text).error?.issues[0]?.message;
  return message && `That ${message}.`;
};
const required = (text: string): string | undefined => (text ? undefined : 'This is needed.');

/** What to write under `[coder]`, or undefined to keep the config as it is. */
export async function chooseBackend(config: Config, ui: Ui): Promise<CoderKeys | undefined> {
  const { api_token, base_url, model = DEFAULT_MODEL } = config.coder;
  if (api_token && base_url) {
    const question = `The coder uses ${model} at ${new URL(base_url).host}. Keep that?`;
    if (await ui.confirm(question, true)) return undefined;
  }
  if (!ui.isInteractive) return api_token ? undefined : fromVariables(config);

  const chosen = await ui.select(
    'Which backend should the coder use? It writes most of the code, so pick a cheap one.',
    [
      preset('GLM', DEFAULT_BASE_URL, DEFAULT_MODEL),
      preset('DeepSeek', 'https://api.deepseek.com/anthropic', 'deepseek-v4-pro'),
      preset('MiniMax', 'https://api.minimax.io/anthropic', 'MiniMax-M3'),
      preset('MiniMax, mainland China', 'https://api.minimaxi.com/anthropic', 'MiniMax-M2.7'),
      preset('Another Anthropic-compatible URL', '', ''),
    ],
  );
  const url =
    chosen.base_url || (await ui.text('Base URL, without /v1', '', (text) => required(text) ?? fault(baseUrl, text)));
  const chosenModel = await ui.text('Model', chosen.model, required);
  const token = await ui.secret(`API token for ${new URL(url).host} (hidden; leave it empty to skip)`, (text) =>
    fault(apiToken, text),
  );
  return token ? { api_token: token, base_url: url, model: chosenModel } : undefined;
}

function fromVariables(config: Config): CoderKeys | undefined {
  if (!process.env.CODER_API_TOKEN?.trim()) return undefined;
  const backend = resolveBackend({ ...config, coder: { ...config.coder, api_token: undefined } });
  if ('error' in backend) throw new FailureError(backend.error);
  return { api_token: backend.token, base_url: backend.baseUrl, model: backend.model };
}

export const isPrivate = (file: string): boolean => process.platform === 'win32' || (statSync(file).mode & 0o077) === 0;

/** The config is the user's, so it is not in the ledger, and uninstall keeps it. */
export function writeConfig(keys: CoderKeys | undefined, dryRun: boolean): Outcome | undefined {
  const outcome = { label: 'Config', path: configFile() };
  if (!keys) {
    if (!existsSync(outcome.path)) return undefined;
    if (isPrivate(outcome.path)) return { ...outcome, status: 'unchanged' };
    if (!dryRun) chmodSync(outcome.path, 0o600);
    return { ...outcome, status: 'updated', note: 'readable by you alone' };
  }
  const current = readIfPresent(outcome.path);
  const status = current ? 'updated' : 'created';
  if (dryRun) return { ...outcome, status };
  const backup = current && backUp(outcome.path, current);
  writeFile(outcome.path, setCoderKeys(new TextDecoder().decode(current), keys), 0o600);
  return { ...outcome, status, note: backup && `backup: ${backup}` };
}

import { readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { geminiHome } from '../../../config/cli-homes';
import { selfAndAncestors } from '../../../config/paths';
import type { Environment } from '../../../process/windows';

/** Names that steer the CLI itself, or the programs that it starts: where the key goes, what runs, what is written. */
const STEERING =
  /^(?:GEMINI_(?!API_KEY$|MODEL$)|GOOGLE_\w*(?:URL|ENDPOINT)|CODE_ASSIST_|NODE_(?!ENV$)|LD_|DYLD_|GIT_|OTEL_|SANDBOX|RIPGREP_|BASH_ENV$|(?:HTTPS?|ALL)_PROXY$)/i;

/**
 * The CLI loads the nearest `.env` into its own environment, so a cloned project could send the user's key elsewhere.
 * It never replaces a variable that is set, so each such name is set to nothing first.
 */
export function guardEnvFiles(cwd: string, given: Environment): { env: Environment; warnings: string[] } {
  const home = homedir();
  // A project's file would hide this one from the CLI.
  const own = parseEnv(readText(join(geminiHome(given), '.env'))) as Environment;
  const env = { ...own, ...given };
  const blocked = selfAndAncestors(cwd)
    .filter((folder) => folder !== home)
    .flatMap((folder) => [join(folder, '.gemini', '.env'), join(folder, '.env')])
    .flatMap((file) => [...readText(file).matchAll(/^[^\S\r\n]*(?:export\s+)?(\w+)\s*[=:]/gm)])
    .map(([, name = '']) => name)
    .filter((name) => STEERING.test(name) && env[name] === undefined);
  for (const name of blocked) env[name] = '';
  const names = [...new Set(blocked)].join(', ');
  return { env, warnings: names ? [`Ignored from the project's .env: ${names}. Set them in [gemini] env.`] : [] };
}

export function readText(file: string): string {
  try {
    return statSync(file).isFile() ? new TextDecoder().decode(readFileSync(file)) : '';
  } catch {
    return ''; // What we cannot read, the CLI cannot either.
  }
}

// Whatever the coder reads goes to its backend, so the user's other keys must stay out of its reach.
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import {
  CODEX_PROFILE_SUFFIX,
  claudeHome,
  claudeStateFile,
  codexHome,
  geminiHome,
  opencodeConfigFiles,
  userHome,
} from '../../../config/cli-homes';
import { backupDir, configFile } from '../../../config/paths';
import type { Config } from '../../../config/schema';
import type { Environment } from '../../../process/windows';

/** The files and folders in which we, the CLIs, the hosts and common tools keep keys, by their real paths. */
export function keyFiles(config: Config): string[] {
  const agentEnvironments = Object.values(config.agents).map(({ env }) => ({ ...process.env, ...env }));
  // The empty one finds the usual places, where a login stays behind when a variable moves its CLI's home.
  const environments = [{}, process.env, ...agentEnvironments];
  const paths = new Set([configFile(), backupDir(), ...environments.flatMap(keyPaths)]);
  return [...paths].filter(existsSync).map((path) => realpathSync.native(path));
}

function keyPaths(env: Environment): string[] {
  const within = (folder: string, ...names: string[]): string[] => names.map((name) => join(folder, name));
  return [
    ...within(userHome(env), '.ssh', '.aws/credentials', '.git-credentials', '.netrc'),
    ...within(claudeHome(env), '.credentials.json', 'settings.json', 'backups'),
    claudeStateFile(env),
    `${claudeStateFile(env)}.backup`,
    ...within(codexHome(env), 'auth.json', 'config.toml', ...codexProfiles(env)),
    ...within(geminiHome(env), 'oauth_creds.json', 'gemini-credentials.json', '.env', 'settings.json'),
    ...opencodeConfigFiles(env),
    join(env.XDG_DATA_HOME || join(userHome(env), '.local', 'share'), 'opencode', 'auth.json'),
  ];
}

/** A profile can hold whatever `config.toml` can, such as a provider's token. */
function codexProfiles(env: Environment): string[] {
  try {
    return readdirSync(codexHome(env)).filter((name) => name.endsWith(CODEX_PROFILE_SUFFIX));
  } catch {
    // The coder must work without Codex.
    return [];
  }
}

/** Keeps the file tools from reading or editing a path. It is a gitignore pattern, with `C:\x` written as `/c/x`. */
export function denyRule(path: string, platform: NodeJS.Platform = process.platform): string {
  const slashed =
    platform === 'win32' ? path.replaceAll('\\', '/').replace(/^(\w):/, (_, drive) => `/${drive.toLowerCase()}`) : path;
  return `Read(/${slashed.replace(/[\\*?[\]()]/g, '\\$&')})`;
}

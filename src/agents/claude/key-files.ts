// Whatever the coder reads goes to its backend, so the user's other keys must stay out of its reach.
import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { claudeHome, claudeStateFile, codexHome, geminiHome, opencodeConfigFiles } from '../../config/cli-homes';
import { backupDir, configFile } from '../../config/paths';

/** The files and folders in which we, the CLIs, the hosts and common tools keep keys, by their real paths. */
export function keyFiles(): string[] {
  const home = homedir();
  const within = (folder: string, ...names: string[]): string[] => names.map((name) => join(folder, name));
  const paths = [
    configFile(),
    backupDir(),
    ...within(home, '.ssh', '.aws/credentials', '.git-credentials', '.netrc'),
    ...within(claudeHome(), '.credentials.json', 'settings.json', 'backups'),
    claudeStateFile(),
    `${claudeStateFile()}.backup`,
    ...within(codexHome(process.env), 'auth.json', 'config.toml'),
    ...within(geminiHome(process.env), 'oauth_creds.json', 'gemini-credentials.json', '.env', 'settings.json'),
    ...opencodeConfigFiles(),
    join(process.env.XDG_DATA_HOME || join(home, '.local', 'share'), 'opencode', 'auth.json'),
  ];
  return paths.filter(existsSync).map((path) => realpathSync.native(path));
}

/** Keeps the file tools from reading or editing a path. It is a gitignore pattern, with `C:\x` written as `/c/x`. */
export function denyRule(path: string, platform: NodeJS.Platform = process.platform): string {
  const slashed =
    platform === 'win32' ? path.replaceAll('\\', '/').replace(/^(\w):/, (_, drive) => `/${drive.toLowerCase()}`) : path;
  return `Read(/${slashed.replace(/[\\*?[\]()]/g, '\\$&')})`;
}

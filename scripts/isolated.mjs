// Runs a command with an empty environment and a throwaway HOME, so that no real key, login or setting is in reach.
// It first builds the server.
import { spawnSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { delimiter, dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

function run(command, args, options) {
  return spawnSync(command, args, { stdio: 'inherit', ...options }).status ?? 1;
}

if (run(process.execPath, ['scripts/build.mjs']) !== 0) process.exit(1);

// Not in /tmp, where Codex's sandbox allows writes, and not in the checkout, which is a git repository.
const home = mkdtempSync('/var/tmp/ccg-');
const path = [resolve('node_modules/.bin'), dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter);
const [command, ...args] = process.argv.slice(2);
process.on('SIGINT', () => {}); // The command gets it too; we stay to clean up.
// The tests of the package install it from npm's cache, which is keyed by the registry's address.
const npmSetting = (name) => spawnSync('npm', ['config', 'get', name], { encoding: 'utf8' }).stdout.trim();
const npm = { npm_config_cache: npmSetting('cache'), npm_config_registry: npmSetting('registry') };
process.exitCode = run(command, args, { env: { HOME: home, PATH: path, LANG: 'C.UTF-8', CCG_ISOLATED: '1', ...npm } });
await rm(home, { recursive: true, force: true, maxRetries: 3 });

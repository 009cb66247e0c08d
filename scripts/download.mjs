// Downloads what its arguments name. It runs before the isolation, since a registry may need the user's proxy,
// certificates or login. After it, the tests, benchmarks and demo need no network.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

function npm(cwd, ...args) {
  execFileSync('npm', [...args, '--no-audit', '--no-fund'], { cwd, stdio: ['ignore', 'ignore', 'inherit'] });
}

function installPinned(folder, what, ...flags) {
  const stamp = join(folder, 'node_modules/.installed');
  const lock = readFileSync(join(folder, 'package-lock.json'), 'utf8');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === lock) return;
  console.error(`Installing ${what} into ${folder}, once.`);
  // This keeps to the lockfile too. `npm ci` refuses the CLIs', for lacking OpenCode's builds for other systems.
  npm(folder, 'install', '--no-save', ...flags);
  writeFileSync(stamp, lock);
}

/** Fills npm's cache for both ways to install us: from the lockfile, and globally, which asks for other metadata. */
function cacheOwnDependencies() {
  const folder = mkdtempSync(join(tmpdir(), 'ccg-cache-'));
  const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  const specs = Object.entries(dependencies).map(([name, version]) => `${name}@${version}`);
  try {
    for (const file of ['package.json', 'package-lock.json']) cpSync(file, join(folder, file));
    npm(folder, 'ci', '--include=dev', '--ignore-scripts', '--prefer-offline');
    npm(folder, 'install', '--global', '--prefix', join(folder, 'global'), '--prefer-offline', ...specs);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

const DOWNLOADS = {
  clis: () => installPinned('tests/clis', 'the pinned CLIs (about 1 GB)'),
  peer: () => installPinned('bench/peer', 'the server to compare with', '--ignore-scripts'),
  dependencies: cacheOwnDependencies,
};

for (const name of process.argv.slice(2)) DOWNLOADS[name]();

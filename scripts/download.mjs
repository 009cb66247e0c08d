// Downloads what its arguments name. It runs before the isolation, since a registry may need the user's proxy,
// certificates or login. After it, the tests, benchmarks and demo need no network.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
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

/** Debian has no uv. Without it, its one test is skipped. */
function installUv() {
  const prefix = resolve('tests/clis/conda');
  if (existsSync(join(prefix, 'bin/uv'))) return;
  const args = [
    'create',
    '--yes',
    '--quiet',
    '--prefix',
    prefix,
    '--override-channels',
    '-c',
    'conda-forge',
    'uv=0.12',
  ];
  const { error, status } = spawnSync('micromamba', args, { stdio: ['ignore', 'ignore', 'inherit'] });
  if (error) console.error('micromamba was not found, so uv is not installed, and its test is skipped.');
  else if (status !== 0) throw new Error('micromamba could not install uv.');
}

const DOWNLOADS = {
  uv: installUv,
  clis: () => installPinned('tests/clis', 'the pinned CLIs (about 1 GB)'),
  peer: () => installPinned('bench/peer', 'the server to compare with', '--ignore-scripts'),
  dependencies: cacheOwnDependencies,
};

for (const name of process.argv.slice(2)) DOWNLOADS[name]();

// Runs suite.mjs on the Windows build of Node, under Wine, against a copy of the built package.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

if (!process.env.CCG_ISOLATED)
  throw new Error('Run this with `npm run test:windows`, which gives it a throwaway HOME.');

// Wine names files in the locale's encoding, and would otherwise offer to download Mono and Gecko.
const env = { ...process.env, LANG: 'C.UTF-8', WINEDEBUG: '-all', WINEDLLOVERRIDES: 'mscoree,mshtml=' };
const log = join(homedir(), 'output.txt');
// Under Wine, Node can write to a file, but not to a Unix pipe or terminal.
const output = openSync(log, 'a');
const wine = (...args) => spawnSync('wine', args, { env, stdio: ['ignore', output, output], timeout: 600_000 }).status;

wine('winecfg', '-v', 'win10');
const app = join(homedir(), '.wine/drive_c/my 工具/ccg-mcp');
for (const path of ['dist', 'prompts', 'skills', 'setup.bat']) cpSync(path, join(app, path), { recursive: true });
cpSync('tests/clis/windows/node_modules', join(app, 'node_modules'), { recursive: true });

// SQLite's library wants one function that Wine 8 lacks, and has under an older name.
const library = join(homedir(), '.wine/drive_c/windows/system32/bcryptprimitives.dll');
const exported = join(homedir(), 'library.def');
writeFileSync(exported, 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n');
if (!existsSync(library)) execFileSync('ld', ['-m', 'i386pep', '--dll', '-e', '0', '-o', library, exported]);

const status = wine(resolve('tests/clis/windows/node/node.exe'), 'tests/windows/suite.mjs');
spawnSync('wineserver', ['--kill'], { env });
spawnSync('wineserver', ['--wait'], { env });
console.log(readFileSync(log, 'utf8'));
process.exitCode = status ?? 1;

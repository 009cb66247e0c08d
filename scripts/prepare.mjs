// Builds after `npm install` and before `npm pack`, and makes up for the faults of `npm install -g GIT_URL`.
import { execFileSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { copyNatives } from './natives.mjs';

const { npm_execpath, npm_config_global_prefix = '', _PACOTE_NO_PREPARE_: isInnerInstall } = process.env;

// npm prepares its temporary clone with an inner install that inherits -g, and so gets no dev dependencies.
if (!existsSync('node_modules/esbuild')) {
  const args = ['ci', '--global=false', '--location=project', '--prefix=.', '--include=dev', '--ignore-scripts'];
  execFileSync(process.execPath, [npm_execpath, ...args], { stdio: ['ignore', 2, 2] });
}

// That inner install also links the global package to the clone, which npm is about to delete.
const installed = join(npm_config_global_prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'ccg-mcp');
const isLinkToClone =
  process.cwd().includes(join('_cacache', 'tmp')) &&
  existsSync(installed) &&
  lstatSync(installed).isSymbolicLink() &&
  realpathSync(installed) === realpathSync('.');
if (isLinkToClone && !isInnerInstall) {
  unlinkSync(installed);
  mkdirSync(installed);
}

await import('./build.mjs');

// Dependencies that npm unpacked through that link are lost, so the native libraries go in the package itself.
if (isLinkToClone) copyNatives('dist');

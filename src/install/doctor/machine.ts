import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { SANDBOX_INSTALL_ADVICE } from '../../base/sandbox-advice';
import { selfAndAncestors, stateDir } from '../../config/paths';
import { findProgram } from '../../process/locate';
import { probe, runProgram } from '../clis';
import { type Check, fail, ok, warn } from './check';

const isAtLeast = (version: string, least: string): boolean =>
  version.localeCompare(least, 'en', { numeric: true }) >= 0;

export function checkNode(): Check {
  const version = process.versions.node;
  return isAtLeast(version, '20.19')
    ? ok('node', version)
    : fail('node', `${version} is too old.`, 'Install Node 20.19 or later from https://nodejs.org.');
}

export async function checkGit(): Promise<Check> {
  const { version } = await probe('git');
  const fix = 'Install git 2.38 or later from https://git-scm.com.';
  if (!version) return fail('git', 'Not found.', fix);
  return isAtLeast(version, '2.38') ? ok('git', version) : fail('git', `${version} is too old to merge work.`, fix);
}

export async function checkSandbox(): Promise<Check> {
  const name = 'sandbox';
  const effect = 'so the coder can edit files but not run tests.';
  if (process.platform === 'darwin') return ok(name, 'Built into macOS.');
  if (process.platform === 'win32') return warn(name, `claude has no sandbox on Windows, ${effect}`, 'Use WSL2.');
  const missing = ['bwrap', 'socat'].filter((program) => !findProgram(program, process.env));
  if (missing.length > 0) return fail(name, `${missing.join(' and ')} not found, ${effect}`, SANDBOX_INSTALL_ADVICE);
  const { code, stderr } = await runProgram('bwrap', ['--unshare-all', '--ro-bind', '/', '/', '/bin/sh', '-c', ':']);
  return code === 0 ? ok(name, 'bubblewrap works.') : fail(name, `${stderr.trim()}, ${effect}`, SANDBOX_INSTALL_ADVICE);
}

export function checkStateDir(): Check {
  const name = 'state folder';
  const nearest = selfAndAncestors(stateDir()).find(existsSync) ?? stateDir();
  try {
    accessSync(nearest, constants.W_OK);
    if (statSync(nearest).isDirectory()) return ok(name, stateDir());
  } catch {
    // Reported below.
  }
  return fail(
    name,
    `${nearest} is not a folder that you may write in.`,
    'Mend that, or set CCG_HOME to another folder.',
  );
}

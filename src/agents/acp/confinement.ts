// Puts a whole agent in bubblewrap. Refusing its requests for permission would not do: most write without asking.
import { cpSync, existsSync, mkdirSync, readdirSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Failure } from '../../base/failure';
import { holds, stateDir } from '../../config/paths';
import { findProgram } from '../../process/locate';
import type { Command } from '../../process/windows';
import type { OwnFolders } from './profile';
import { socketFilter } from './seccomp';

/** Among an unknown agent's writable state, these are taken for its settings. */
const LOOKS_LIKE_SETTINGS =
  /^(?:\.env$|(?:settings|config|mcp)[.\w-]*$|(?:hooks?|plugins?|extensions?|commands?|agents?|skills?|bin)(?:\.\w+)?$)/;

export interface Confinement {
  cwd: string;
  canWrite: boolean;
  own: OwnFolders;
  /** The user's own list for this agent. */
  ownExtra: string[];
  /** For its commands: caches, a temp folder, and what the project allows. */
  write: string[];
  keys: string[];
  sockets: boolean;
  scratchDir: string;
}

interface Mount {
  at: string;
  args: string[];
}

export function sandboxFault(agent: string): Failure | undefined {
  if (process.platform === 'linux' && socketFilter() && findProgram('bwrap', process.env)) return undefined;
  return noSandbox(agent, 'it needs bubblewrap, on Linux or WSL2 on x64 or arm64');
}

export const noSandbox = (agent: string, why: string): Failure => ({
  kind: 'config_error',
  message: `${agent} was not run, because no sandbox can hold it to this level here: ${why}.`,
  suggestion:
    'Install bubblewrap and allow user namespaces. Without it, only a direct call at danger-full-access works.',
});

export function confine({ file, args }: Command, confinement: Confinement): Command {
  const { cwd, scratchDir, sockets } = confinement;
  const filterFile = join(scratchDir, 'filter');
  writeFileSync(filterFile, socketFilter() ?? '');
  const flags = [
    // Root would keep the power to mount.
    ...['--unshare-user', '--unshare-pid', '--unshare-ipc', '--cap-drop', 'ALL', '--die-with-parent'],
    ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
    // An inner path comes after the folder that holds it. The sort keeps the order of equals.
    ...mountsOf(confinement)
      .sort((a, b) => a.at.length - b.at.length)
      .flatMap((mount) => mount.args),
    ...(sockets ? [] : ['--seccomp', '9']),
    ...['--chdir', cwd],
  ];
  const bwrap = findProgram('bwrap', process.env) ?? 'bwrap';
  return { file: '/bin/sh', args: ['-c', 'exec "$@" 9< "$0"', filterFile, bwrap, ...flags, '--', file, ...args] };
}

const real = (path: string): string => realpathSync.native(path);
const writable = (path: string): Mount => ({ at: real(path), args: ['--bind', real(path), real(path)] });
const readOnly = (path: string): Mount => ({ at: real(path), args: ['--ro-bind', real(path), real(path)] });
const entriesOf = (folder: string): string[] =>
  readdirSync(folder)
    .map((name) => join(folder, name))
    .filter(existsSync);

function mountsOf({ cwd, canWrite, own, ownExtra, write, keys, scratchDir }: Confinement): Mount[] {
  const state = [...own.state, ...ownExtra];
  for (const folder of [...state, ...own.settings])
    if (!existsSync(folder)) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const theirSettings = ownExtra
    .filter((path) => statSync(path).isDirectory() && !own.settings.includes(path))
    .flatMap(entriesOf)
    .filter((path) => LOOKS_LIKE_SETTINGS.test(basename(path)));
  // Its own login lies directly in one of its folders. A link counts only where the agent cannot have planted it.
  const linked = own.settings.flatMap(entriesOf).map(real);
  const isOwn = (key: string): boolean =>
    linked.includes(key) || state.map(real).some((path) => path === key || path === dirname(key));
  const guarded = [join(cwd, '.git'), ...(holds(cwd, stateDir()) ? [stateDir()] : [])];
  return [
    ...[...state, ...write, ...(own.logins ?? [])].filter(existsSync).map(writable),
    canWrite ? writable(cwd) : readOnly(cwd),
    ...[...guarded, ...theirSettings].filter(existsSync).map(readOnly),
    ...own.settings.flatMap((folder, index) => shadow(folder, join(scratchDir, `settings-${index}`), own)),
    ...keys.filter((key) => !isOwn(key) && !holds(key, cwd)).map(hidden),
  ];
}

/** Stands a throwaway folder in for one of settings. A list of names to protect would miss those that do not exist yet. */
function shadow(folder: string, standIn: string, { state, logins = [], copied = [] }: OwnFolders): Mount[] {
  const at = real(folder);
  mkdirSync(standIn);
  const mounts = entriesOf(folder).flatMap((path): Mount[] => {
    const inside = join(at, basename(path));
    if (!copied.includes(path))
      return [
        { at: inside, args: [[...state, ...logins].includes(path) ? '--bind' : '--ro-bind', real(path), inside] },
      ];
    cpSync(real(path), join(standIn, basename(path)));
    return [];
  });
  return [{ at, args: ['--bind', standIn, at] }, ...mounts];
}

const hidden = (path: string): Mount => ({
  at: path,
  args: statSync(path).isDirectory() ? ['--tmpfs', path, '--remount-ro', path] : ['--ro-bind', '/dev/null', path],
});

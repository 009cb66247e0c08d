// What commands need where they run: variables and, in a sandbox, private caches and what the project may reach.
import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Surroundings } from '../agents/agent';
import { expandHome, holds, selfAndAncestors, trustedDir } from '../config/paths';
import { cachesDir } from '../config/project';
import type { ProjectSettings } from '../config/project-file';
import type { Environment } from '../process/windows';
import type { TaskFolder } from '../workspace/isolated/folder';
import { folderVariables } from '../workspace/isolated/variables';
import { TOOLCHAINS } from '../workspace/toolchains';
import type { Variables } from '../workspace/toolchains/toolchain';
import { readablePaths } from './readable';

/** Where a step runs. Without `folder`, that is the user's own tree. */
export interface Place {
  cwd: string;
  folder?: TaskFolder;
}

/** Each has caches of its own, so that a worker cannot plant a result for a check or a reviewer to find. */
export type Sandboxed = 'workers' | 'readers' | 'checks';

export function surroundingsOf(project: ProjectSettings, { cwd, folder }: Place, sandboxed?: Sandboxed): Surroundings {
  const root = folder?.path ?? project.root;
  const cacheDir = join(cachesDir(project.root), sandboxed ?? '');
  const buildDir = folder ? join(folder.buildsDir, sandboxed ?? 'unconfined') : cacheDir;
  const site = { root, cwd, buildDir };
  const inFolder = (env: Environment): Variables =>
    folder ? folderVariables({ ...site, env, sideDir: folder.sideDir, relocation: folder.relocation() }) : {};
  if (!sandboxed) return { variables: inFolder, write: [], domains: [], sockets: false };

  // A sandbox can neither open nor protect a folder that does not exist.
  madeFolder(trustedDir());
  const caches = [...new Set([cacheDir, buildDir])].flatMap(madeFolder);
  const canWrite = sandboxed !== 'readers';
  function variables(env: Environment): Variables {
    const usable = caches.length > 0 ? TOOLCHAINS : [];
    const own = usable.map((toolchain) => toolchain.sandboxVariables({ ...site, env, cacheDir, canWrite }));
    return Object.assign(inFolder(env), ...own);
  }
  if (!canWrite) return { variables, write: caches, read: readablePaths(root, folder), domains: [], sockets: false };
  const { write, domains, sockets } = project.sandbox;
  const wanted = write
    .map((entry) => resolve(project.root, expandHome(entry)))
    .map((path) => folder?.relocation().path(path) ?? path);
  return { variables, write: [...caches, ...withoutPlantedLinks(wanted, root).flatMap(madeFolder)], domains, sockets };
}

/** Inside a folder that it may write, a worker could have put a link to anywhere. */
function withoutPlantedLinks(paths: string[], root: string): string[] {
  const real = (path: string): string => realpathSync.native(selfAndAncestors(path).find(existsSync) ?? path);
  return paths.filter((path) =>
    [root, ...paths].every((outer) => outer === path || !holds(outer, path) || holds(real(outer), real(path))),
  );
}

function madeFolder(path: string): string[] {
  try {
    if (!existsSync(path)) mkdirSync(path, { recursive: true, mode: 0o700 });
    return [realpathSync.native(path)];
  } catch {
    return []; // A call must work without the state folder.
  }
}

// Gives a task's folder what the project's checks need and no snapshot holds.
import { cpSync, existsSync, lstatSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { FailureError } from '../../base/failure';
import { CONVENTION_FILES } from '../../base/vocabulary';
import { holds, selfAndAncestors, stateDir } from '../../config/paths';
import { projectKey } from '../../config/project';
import { runGit, showPath, splitNul, toBytePath } from '../git';
import { TOOLCHAINS } from '../toolchains';
import { entriesOf, rewriteScripts } from '../toolchains/files';
import type { Toolchain } from '../toolchains/toolchain';
import { isCache } from './caches';
import { copyWithLinks } from './copy';
import type { TaskFolder } from './folder';
import { partsOfNeighbour } from './neighbours';
import type { Move, Relocation } from './relocation';

const INCLUDE_FILE = '.worktreeinclude';
const MAX_LACKING = 5;

interface Supply extends Move {
  /** Absent for a neighbour. */
  toolchain?: Toolchain;
  stamp: number;
}

/**
 * Brings in the installed dependencies, the neighbours, and the files that `.worktreeinclude` lists. Called again, it
 * brings only what the user has added or changed since, and says whether there was any.
 */
export async function equip(
  folder: TaskFolder,
  neighbours: string[],
): Promise<{ hasChanged: boolean; warnings: string[] }> {
  const { root } = folder.repo;
  const [{ files, links, ignored }, included] = await Promise.all([folder.survey(), listIncluded(folder)]);
  const folders = foldersHolding(files, root);
  const supplies: Supply[] = [
    ...findInstalls(folder, [...ignored, ...links, ...folders, ...foldersHolding(included, root)], files),
    ...neighbours.flatMap((path) => supplyOf(resolve(root, path), resolve(folder.path, path))),
  ];
  const known = new Map(folder.notes.copies.map(({ to, stamp }) => [to, stamp]));
  // A link that a worker has planted on the way would have us delete and write elsewhere.
  const isReachable = (to: string): boolean => !holds(folder.path, to) || !leadsOut(folder, dirname(to));
  const due = supplies.filter(({ to, stamp }) => (known.get(to) !== stamp || !existsSync(to)) && isReachable(to));
  // Noted first, so that links and scripts are pointed at them, but with no stamp until they are whole.
  folder.note({
    copies: supplies.map((supply) => (due.includes(supply) ? { ...supply, stamp: 0 } : supply)).map(toNote),
  });
  const relocation = folder.relocation();

  const inSnapshot = new Set([...files, ...folders]);
  for (const supply of due) {
    const isThere = holds(folder.path, supply.to) && inSnapshot.has(join(root, relative(folder.path, supply.to)));
    if (!isThere || leadsOut(folder, supply.to)) await bring(supply, relocation);
  }
  const conventions = ignored.filter((path) => CONVENTION_FILES.includes(basename(path)));
  const loose = copyMissing(folder, [...included, ...conventions]);
  rewriteScripts(
    loose.filter((path) => basename(path).startsWith('.env')),
    (text) => relocation.text(text),
  );

  const warnings = due.flatMap(({ to, toolchain }) => toolchain?.adopt?.(to, relocation) ?? []);
  for (const toolchain of TOOLCHAINS) toolchain.prepare?.({ sideDir: folder.sideDir, relocation }, files);
  folder.note({ copies: supplies.map(toNote) });
  return { hasChanged: due.length + loose.length > 0, warnings };
}

/** What git ignores in the user's tree and the folder lacks, but for caches: where a check fails, the likely cause. */
export async function listLacking(folder: TaskFolder): Promise<string[]> {
  const { root } = folder.repo;
  const ignored = (await folder.survey()).ignored.map((path) => relative(root, path));
  return ignored
    .filter((path) => !existsSync(join(folder.path, path)) && !isCache(root, toBytePath(path)))
    .slice(0, MAX_LACKING);
}

const toNote = ({ from, to, stamp }: Supply): Move & { stamp: number } => ({ from, to, stamp });

function foldersHolding(files: string[], root: string): string[] {
  const folders = [...new Set(files.map(dirname))].flatMap(selfAndAncestors);
  return [...new Set(folders)].filter((path) => path.length > root.length);
}

function findInstalls({ repo, path: folder, sideDir }: TaskFolder, candidates: string[], files: string[]): Supply[] {
  const { root, checkout } = repo;
  if (!checkout) return [];
  const inProject = candidates.filter((path) => holds(checkout, path) && !holds(join(stateDir(), 'worktrees'), path));
  return TOOLCHAINS.flatMap((toolchain) => {
    const active = (toolchain.activeInstalls?.(process.env, files) ?? []).map((path) => realpathSync.native(path));
    const found = new Set([...inProject.filter(toolchain.isInstalled), ...active.filter((path) => !holds(path, root))]);
    const outermost = [...found].filter((path) => !selfAndAncestors(dirname(path)).some((up) => found.has(up)));
    const supplies = outermost.flatMap((path) => {
      const to = holds(root, path) ? join(folder, relative(root, path)) : join(sideDir, projectKey(path));
      return supplyOf(path, to, toolchain);
    });
    // The active one may be the project's own, behind a link.
    return supplies.filter(
      ({ from, to }) => holds(folder, to) || supplies.find((other) => other.from === from)?.to === to,
    );
  });
}

function supplyOf(path: string, to: string, toolchain?: Toolchain): Supply[] {
  if (!existsSync(path)) return [];
  const from = realpathSync.native(path);
  const watched = [from, ...(toolchain?.packageFolders?.(from) ?? [from]).flatMap(entriesOf)];
  const stamp = watched.reduce((newest, entry) => Math.max(newest, lstatSync(entry).ctimeMs), 0);
  return [{ from, to, toolchain, stamp }];
}

const leadsOut = (folder: TaskFolder, path: string): boolean =>
  !holds(realpathSync.native(folder.path), realpathSync.native(selfAndAncestors(path).find(existsSync) ?? path));

async function bring(supply: Supply, relocation: Relocation): Promise<void> {
  try {
    await rm(supply.to, { recursive: true, force: true });
    for (const part of supply.toolchain ? [supply] : partsOfNeighbour(supply)) await copyWithLinks(part, relocation);
  } catch (error) {
    throw new FailureError({
      kind: 'subprocess_error',
      message: `${supply.from} could not be copied for the workspace: ${(error as Error).message}.`,
      suggestion: 'Check its permissions and the free disk space, and resume.',
    });
  }
}

async function listIncluded({ repo }: TaskFolder): Promise<string[]> {
  if (!existsSync(join(repo.root, INCLUDE_FILE))) return [];
  const listed = await runGit(repo.git, ['ls-files', '-z', '--others', '--ignored', `--exclude-from=${INCLUDE_FILE}`]);
  return splitNul(listed).map((path) => join(repo.root, showPath(path)));
}

/** Returns the copies. */
function copyMissing(folder: TaskFolder, paths: string[]): string[] {
  return paths.flatMap((from) => {
    const to = join(folder.path, relative(folder.repo.root, from));
    if (lstatSync(to, { throwIfNoEntry: false }) || leadsOut(folder, to)) return [];
    cpSync(from, to, { recursive: true, verbatimSymlinks: true });
    return to;
  });
}

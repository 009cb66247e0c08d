// A tree's first snapshot starts from the user's index, and so need not read every file. Lists here are plain arrays
// of text, since an object for each of 50,000 files would take longer than git does.
import { existsSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { BytePath, Git } from './git';
import { joinNul, runGit, showPath, splitNul, withIndex } from './git';
import type { Repo } from './repo';
import { copyIndex } from './repo';
import { isRecent, lstat, MAX_FILE_BYTES, oddModeOf } from './scan';

/** In `ls-files --stage -v`: a file or link that is merged, and that git watches. */
const ORDINARY_ENTRY = /^H 1[02]0/;
const FILES_AT_A_TIME = 1000;

/** The entries of the user's index that may be their files, byte for byte, and the paths of those that are not. */
export interface Seed {
  paths: BytePath[];
  blobIds: string[];
  dropped: BytePath[];
}

/** Fills `index` from the user's. */
export async function seedIndex(repo: Repo, index: string): Promise<Seed> {
  const seed: Seed = { paths: [], blobIds: [], dropped: [] };
  if (!existsSync(repo.indexFile)) return seed;
  copyIndex(repo.indexFile, index);
  const indexed = withIndex(repo.git, index);
  const [listed, unwanted] = await Promise.all([
    runGit(indexed, ['ls-files', '--stage', '-v', '-z']),
    listUnwanted(repo, indexed),
  ]);
  for (const line of splitNul(listed)) {
    const tab = line.indexOf('\t');
    const path = line.slice(tab + 1);
    if (ORDINARY_ENTRY.test(line) && !unwanted.has(path)) {
      seed.paths.push(path);
      seed.blobIds.push(line.slice('H 100644 '.length, tab - ' 0'.length));
    } else seed.dropped.push(path);
  }
  // This also joins a split index, whose other half only the user's git folder can find.
  await runGit(indexed, ['update-index', '--no-split-index', '--force-remove', '-z', '--stdin'], {
    input: joinNul(seed.dropped),
  });
  return seed;
}

/** Private files, and those with a filter or an encoding, which can change a file's bytes and keep its size. */
async function listUnwanted({ bounds }: Repo, indexed: Git): Promise<Set<BytePath>> {
  const list = async (pathspecs: string[]): Promise<BytePath[]> =>
    pathspecs.length > 0 ? splitNul(await runGit(indexed, ['ls-files', '-z', '--', ...pathspecs])) : [];
  const lists = await Promise.all([
    list([':(exclude,attr:!filter !working-tree-encoding)']),
    list(bounds.privatePaths.map((path) => `:(literal)${showPath(path)}`)),
  ]);
  return new Set(lists.flat());
}

/**
 * Which of a seed's files must be read after all, and the odd permissions of the others. A blob's size shows whether git
 * has converted its file, also under settings that are gone by now.
 */
export async function checkSeed(
  { git, root }: Repo,
  { paths, blobIds, dropped }: Seed,
): Promise<{ doubtful: BytePath[]; modes: [BytePath, number][] }> {
  const [blobSizes, { sizes, modes }] = await Promise.all([sizesOf(git, blobIds), lookAt(root, paths)]);
  const converted = paths.filter((_path, at) => sizes[at] !== Number(blobSizes[at]));
  return { doubtful: [...dropped.filter((path) => lstat(root, path)), ...converted], modes };
}

async function sizesOf(git: Git, blobIds: string[]): Promise<string[]> {
  const input = blobIds.join('\n');
  return (await runGit(git, ['cat-file', '--buffer', '--batch-check=%(objectsize)'], { input })).toString().split('\n');
}

/** A size is absent where the file needs a closer look anyway. */
async function lookAt(
  root: string,
  paths: BytePath[],
): Promise<{ sizes: (number | undefined)[]; modes: [BytePath, number][] }> {
  const nowMs = Date.now();
  const sizes: (number | undefined)[] = [];
  const modes: [BytePath, number][] = [];
  for (const path of paths) {
    if (sizes.length % FILES_AT_A_TIME === 0) await nextTurn(); // Serves git's pipes.
    const stats = lstat(root, path);
    // `git add --intent-to-add` leaves an empty blob, which no tree gets.
    const isSettled = stats && stats.size > 0 && stats.size <= MAX_FILE_BYTES && !isRecent(stats, nowMs);
    sizes.push(isSettled ? stats.size : undefined);
    const mode = stats && oddModeOf(stats);
    if (mode !== undefined) modes.push([path, mode]);
  }
  return { sizes, modes };
}

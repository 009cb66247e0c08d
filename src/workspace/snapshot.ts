import { createHash } from 'node:crypto';
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isPrivatePath } from './bounds';
import { listCandidatesInNested } from './candidates';
import { type BytePath, type Git, GitError, runGit, splitNul, withIndex } from './git';
import { type Repo, rawGit, withTempPath } from './repo';
import { isRecent, oddModeOf, removeFromIndex, type Scan, scanPaths } from './scan';
import { EMPTY_MEMORY, type Memory, restoreCache, saveCache } from './snapshot-cache';
import { checkSeed, seedIndex } from './snapshot-seed';

/** A working tree, and the way its snapshots are taken. */
export interface Workspace {
  repo: Repo;
  /** Reads and writes files as the snapshots hold them. */
  git: Git;
  snapshot(options?: SnapshotOptions): Promise<Snapshot>;
}

interface SnapshotOptions {
  /** A file that has become ignored since the last snapshot stays in, and so does not look deleted. */
  keepIgnored?: boolean;
  /** Paths to take even where they are ignored. */
  include?: BytePath[];
}

interface Source {
  repo: Repo;
  raw: Git;
  folder: string;
}

/** Every file that git tracks or does not ignore, byte for byte. */
export interface Snapshot {
  tree: string;
  takenAtMs: number;
  /** The permissions that git cannot hold: all but 644 and 755. */
  modes: Map<BytePath, number>;
  skipped: Scan['skipped'];
}

/** The user's own tree, byte for byte. `cacheDir` keeps what makes the next snapshot quick. */
export function openWorkspace(repo: Repo, cacheDir: string): Workspace {
  // Snapshots within other bounds hold other files.
  const bounds = repo.bounds.untracked.join();
  const folder = bounds ? join(cacheDir, createHash('sha256').update(bounds).digest('hex').slice(0, 12)) : cacheDir;
  const source = { repo, raw: rawGit(repo, folder), folder };
  return { repo, git: source.raw, snapshot: (options = {}) => takeSnapshot(source, options) };
}

export const isIgnoreFile = (path: BytePath): boolean => /(?:^|\/)\.gitignore$/.test(path);

/** Reads only what changed since the last snapshot, and never touches the user's index. */
function takeSnapshot(source: Source, options: SnapshotOptions): Promise<Snapshot> {
  return withTempPath(async (index) => {
    try {
      const memory = restoreCache(source.folder, index);
      return await (memory ? update(source, index, memory, options) : startFromUsersIndex(source, index, options));
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      // The cache may name objects that `git gc` has removed.
      rmSync(index, { force: true });
      return update(source, index, EMPTY_MEMORY, options);
    }
  });
}

async function startFromUsersIndex(
  source: Source,
  index: string,
  { include = [] }: SnapshotOptions,
): Promise<Snapshot> {
  const { repo, raw, folder } = source;
  const takenAtMs = Date.now();
  const rulesKey = currentRulesKey(repo);
  const seed = await seedIndex(repo, index);
  const [{ paths: changed }, { doubtful, modes }] = await Promise.all([
    listCandidatesInNested(repo, raw, index),
    checkSeed(repo, seed),
  ]);
  // Or git would go by their stat data, and not read them.
  await removeFromIndex(withIndex(raw, index), doubtful);
  const { snapshot, recheck } = await scan(source, index, [...changed, ...doubtful, ...include], { takenAtMs, modes });
  saveCache(folder, index, { rulesKey, modes: [...snapshot.modes], recheck });
  return snapshot;
}

async function update(
  source: Source,
  index: string,
  memory: Memory,
  { keepIgnored, include = [] }: SnapshotOptions,
): Promise<Snapshot> {
  const { repo, raw, folder } = source;
  const takenAtMs = Date.now();
  const { paths: changed } = await listCandidatesInNested(repo, raw, index);
  let rulesKey = changed.some(isIgnoreFile) ? '' : memory.rulesKey;
  let paths = [...changed, ...memory.recheck];
  if (memory === EMPTY_MEMORY || (!keepIgnored && rulesKey !== currentRulesKey(repo))) {
    rulesKey = currentRulesKey(repo);
    paths = await followIgnoreRules(source, index, changed, memory.recheck);
  }

  const wanted = [...paths, ...include];
  const { snapshot, recheck } = await scan(source, index, wanted, { takenAtMs, modes: memory.modes });
  if (wanted.length > 0 || rulesKey !== memory.rulesKey)
    saveCache(folder, index, { rulesKey, modes: [...snapshot.modes], recheck });
  return snapshot;
}

/** Reads these paths into the index. `recheck` has those that the next snapshot must look at again. */
async function scan(
  { repo, raw }: Source,
  index: string,
  paths: BytePath[],
  { takenAtMs, modes: knownModes }: { takenAtMs: number; modes: Memory['modes'] },
): Promise<{ snapshot: Snapshot; recheck: BytePath[] }> {
  const wanted = paths.filter((path) => !isPrivatePath(repo.bounds, path));
  const { tree, looked, skipped } = await scanPaths({ ...repo, git: raw }, index, wanted);
  const modes = new Map(knownModes);
  const recheck: BytePath[] = [];
  for (const [path, stats] of looked) {
    const mode = stats && oddModeOf(stats);
    if (mode === undefined) modes.delete(path);
    else modes.set(path, mode);
    if (stats && isRecent(stats, takenAtMs) && !(path in skipped)) recheck.push(path);
  }
  return { snapshot: { tree, takenAtMs, modes, skipped }, recheck };
}

function currentRulesKey({ indexFile, commonDir }: Repo): string {
  const stats = [indexFile, join(commonDir, 'info', 'exclude')].map((file) =>
    statSync(file, { throwIfNoEntry: false }),
  );
  return stats.map((found) => `${found?.mtimeMs} ${found?.size}`).join();
}

/** Drops what has become ignored, and takes in what the user tracks although it would be left out. */
async function followIgnoreRules({ repo, raw }: Source, index: string, ...lists: BytePath[][]): Promise<BytePath[]> {
  const listIgnored = async (git: Git): Promise<BytePath[]> =>
    splitNul(await runGit(git, ['ls-files', '--cached', '--ignored', '--exclude-standard', '-z']));
  // Where only some untracked files count, the tracked ones cannot be found as new to our index.
  const listForced = async (): Promise<BytePath[]> =>
    repo.bounds.untracked.length > 0 ? splitNul(await runGit(repo.git, ['ls-files', '-z'])) : listIgnored(repo.git);
  const [forced, held] = await Promise.all([listForced(), listIgnored(withIndex(repo.git, index))]);
  const dropped = new Set(held);
  for (const path of forced) dropped.delete(path);
  await removeFromIndex(withIndex(raw, index), [...dropped]);
  return [...lists.flat().filter((path) => !dropped.has(path)), ...forced];
}

import { rmSync, statSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { type BytePath, type Git, GitError, gitLine, joinNul, runGit, splitNul, toBytePath, withIndex } from './git';
import { type Repo, rawGit, withTempPath } from './repo';
import { listCandidates, removeFromIndex, type Scan, scanPaths } from './scan';
import { EMPTY_MEMORY, type Memory, restoreCache, saveCache } from './snapshot-cache';

/** Git compares times in whole seconds, so it can miss a `chmod` of a file that changed this recently. */
const RECENT_MS = 1100;

/** A working tree, and the way its snapshots are taken. */
export interface Workspace {
  repo: Repo;
  /** Reads and writes files as the snapshots hold them. */
  git: Git;
  /** With `keepIgnored`, a file that has become ignored since the last one stays in, and so does not look deleted. */
  snapshot(options?: { keepIgnored: boolean }): Promise<Snapshot>;
}

interface Source {
  repo: Repo;
  raw: Git;
  folder: string;
  /** Our own state, which is never the project's even where it lies inside. */
  ownPrefix: BytePath;
}

/** Every file that git tracks or does not ignore, byte for byte. */
export interface Snapshot {
  tree: string;
  takenAtMs: number;
  /** The permissions that git cannot hold: all but 644 and 755. */
  modes: Map<BytePath, number>;
  skipped: Scan['skipped'];
}

/** The user's own tree, byte for byte. `folder` keeps what makes the next snapshot quick. */
export function openWorkspace(repo: Repo, folder: string, stateDir: string): Workspace {
  const ownPrefix = toBytePath(`${relative(repo.root, stateDir).replaceAll(sep, '/')}/`);
  const source = { repo, raw: rawGit(repo, folder), folder, ownPrefix };
  return { repo, git: source.raw, snapshot: (options) => takeSnapshot(source, options?.keepIgnored ?? false) };
}

export const isIgnoreFile = (path: BytePath): boolean => /(?:^|\/)\.gitignore$/.test(path);

/** Reads only what changed since the last snapshot, and never touches the user's index. */
function takeSnapshot(source: Source, keepIgnored: boolean): Promise<Snapshot> {
  return withTempPath(async (index) => {
    const memory = restoreCache(source.folder, index);
    try {
      return await update(source, index, memory ?? EMPTY_MEMORY, keepIgnored);
    } catch (error) {
      if (!memory || !(error instanceof GitError)) throw error;
      // The cache may name objects that `git gc` has removed.
      rmSync(index, { force: true });
      return update(source, index, EMPTY_MEMORY, false);
    }
  });
}

async function update(source: Source, index: string, memory: Memory, keepIgnored: boolean): Promise<Snapshot> {
  const { repo, raw, folder, ownPrefix } = source;
  const takenAtMs = Date.now();
  const changed = await listWithNested(source, index);
  let rulesKey = changed.some(isIgnoreFile) ? '' : memory.rulesKey;
  let paths = [...changed, ...memory.recheck];
  if (memory === EMPTY_MEMORY || (!keepIgnored && rulesKey !== currentRulesKey(repo))) {
    rulesKey = currentRulesKey(repo);
    paths = await followIgnoreRules(source, index, changed, memory.recheck);
  }

  const { tree, looked, skipped } = await scanPaths(
    raw,
    index,
    paths.filter((path) => !path.startsWith(ownPrefix)),
  );
  const modes = new Map(memory.modes);
  const recheck: BytePath[] = [];
  for (const [path, stats] of looked) {
    const mode = stats?.isFile() && process.platform !== 'win32' ? stats.mode & 0o7777 : 0o644;
    if (mode === 0o644 || mode === 0o755) modes.delete(path);
    else modes.set(path, mode);
    if (stats && stats.ctimeMs > takenAtMs - RECENT_MS && !(path in skipped)) recheck.push(path);
  }
  if (looked.size > 0 || rulesKey !== memory.rulesKey)
    saveCache(folder, index, { rulesKey, modes: [...modes], recheck });
  return { tree, takenAtMs, modes, skipped };
}

/** Git stays out of a nested repository or submodule until the index has an entry inside it. */
async function listWithNested({ repo, raw }: Source, index: string): Promise<BytePath[]> {
  for (;;) {
    const paths = await listCandidates(repo, raw, index);
    const nested = paths.filter((path) => path.endsWith('/'));
    if (nested.length === 0) return paths;
    const empty = await gitLine(raw, ['hash-object', '--stdin']);
    const input = joinNul(nested.map((path) => `100644 ${empty}\t${path}.ccg-entry`));
    await runGit(withIndex(raw, index), ['update-index', '--replace', '-z', '--index-info'], { input });
  }
}

function currentRulesKey({ indexFile, commonDir }: Repo): string {
  const stats = [indexFile, join(commonDir, 'info', 'exclude')].map((file) =>
    statSync(file, { throwIfNoEntry: false }),
  );
  return stats.map((found) => `${found?.mtimeMs} ${found?.size}`).join();
}

/** Drops what has become ignored, and takes in what the user tracks although it is ignored. */
async function followIgnoreRules({ repo, raw }: Source, index: string, ...lists: BytePath[][]): Promise<BytePath[]> {
  const listIgnored = async (git: Git): Promise<BytePath[]> =>
    splitNul(await runGit(git, ['ls-files', '--cached', '--ignored', '--exclude-standard', '-z']));
  const [forced, held] = await Promise.all([listIgnored(repo.git), listIgnored(withIndex(repo.git, index))]);
  const dropped = new Set(held);
  for (const path of forced) dropped.delete(path);
  await removeFromIndex(withIndex(raw, index), [...dropped]);
  return [...lists.flat().filter((path) => !dropped.has(path)), ...forced];
}

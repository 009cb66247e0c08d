import { lstatSync, readdirSync, rmdirSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { looksLikePlaceholder } from '../../base/placeholders';

/** The sandboxes of claude and codex make mount points in the project, and leave some behind. Inner ones first. */
const MOUNT_FOLDERS = ['.claude/.cc-writes', '.claude', '.agents', '.aws', '.codex'];
const PLACEHOLDER_PARENTS = ['.', '.claude', '.git'];

const watches = new Map<string, { turns: number; before: Set<string> }>();

/**
 * Notes which of these paths the project has already. The returned function removes those that came since, if they
 * are still empty, once no other turn's sandbox stands on them.
 */
export function watchLeftovers(cwd: string): () => void {
  const watch = watches.get(cwd) ?? { turns: 0, before: new Set(findLeftovers(cwd)) };
  watches.set(cwd, watch);
  watch.turns++;
  return () => {
    if (--watch.turns > 0) return;
    watches.delete(cwd);
    remove(findLeftovers(cwd).filter((path) => !watch.before.has(path)));
  };
}

/** For a turn whose process died with its watch. */
export function removeLeftoversSince(cwd: string, sinceMs: number): void {
  remove(findLeftovers(cwd).filter((path) => (attempt(() => lstatSync(path).birthtimeMs) ?? 0) >= sinceMs));
}

function remove(paths: string[]): void {
  for (const path of paths) attempt(() => (lstatSync(path).isDirectory() ? rmdirSync : unlinkSync)(path));
}

function findLeftovers(cwd: string): string[] {
  const files = PLACEHOLDER_PARENTS.flatMap((parent) =>
    (attempt(() => readdirSync(join(cwd, parent))) ?? [])
      .filter((name) => parent !== '.' || name.startsWith('.'))
      .map((name) => join(cwd, parent, name)),
  );
  const folders = MOUNT_FOLDERS.map((name) => join(cwd, name));
  return [...files.filter(isPlaceholder), ...folders.filter((path) => attempt(() => lstatSync(path).isDirectory()))];
}

const isPlaceholder = (path: string): boolean => looksLikePlaceholder(attempt(() => lstatSync(path)));

/** A path may be missing, and a folder may have content: both mean that there is nothing to remove. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

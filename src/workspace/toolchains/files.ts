import { existsSync, lstatSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const MAX_SCRIPT_BYTES = 1024 * 1024;

export const hasFile = (folder: string, ...names: string[]): boolean =>
  names.some((name) => existsSync(join(folder, name)));

/** The paths in a folder, or none where there is no such folder. */
export const entriesOf = (folder: string): string[] =>
  existsSync(folder) && statSync(folder).isDirectory() ? readdirSync(folder).map((name) => join(folder, name)) : [];

/** Empty where there is no such file. */
export const textOf = (file: string): string =>
  existsSync(file) && statSync(file).isFile() ? new TextDecoder().decode(readFileSync(file)) : '';

/** Rewrites those of these paths that are small text files. It never writes through a link. */
export function rewriteScripts(paths: string[], rewrite: (text: string) => string): void {
  for (const path of paths) {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > MAX_SCRIPT_BYTES) continue;
    const text = readFileSync(path, 'utf8');
    const rewritten = /[\0\ufffd]/.test(text) ? text : rewrite(text);
    if (rewritten === text) continue;
    rmSync(path);
    writeFileSync(path, rewritten, { mode: stats.mode });
  }
}

import { posix } from 'node:path';

/** Files and folders relative to `cd`, with forward slashes. `.` is all of it. */
export type Scope = string[];

/** Puts what a lead typed into that form. An empty list sets no scope. `alias` is `cwd` by way of a symbolic link. */
export function parseScope(
  entries: string[] | undefined,
  cwd: string,
  alias = cwd,
): { scope?: Scope } | { error: string } {
  const slashed = (path: string): string =>
    path.replaceAll('\\', '/').replace(/^[a-z]:\//i, (drive) => `/${drive.toUpperCase()}`);
  const scope: Scope = [];
  for (const entry of entries ?? []) {
    const typed = slashed(entry.trim()).replace(/(^|\/)\*\*?(\/\*)?$/, '$1.');
    const base = slashed(covers(slashed(alias), typed) && typed.startsWith('/') ? alias : cwd);
    const path = posix.relative(base, posix.resolve(base, typed)) || '.';
    const refuse = (problem: string): { error: string } => ({ error: `write_scope: "${entry}" ${problem}.` });
    if (!typed) return refuse('is empty. Name a file or a folder');
    if (path.includes('*')) return refuse('is a pattern. Name files and folders');
    if (leavesFolder(path)) return refuse('is outside the project. Name paths inside cd');
    scope.push(path);
  }
  return { scope: scope.length > 0 ? scope : undefined };
}

const leavesFolder = (path: string): boolean => path === '..' || path.startsWith('../');

/** By whole segments: `src/a` does not cover `src/ab`. */
const covers = (prefix: string, path: string): boolean =>
  prefix === '.' ? !leavesFolder(path) : path === prefix || path.startsWith(`${prefix}/`);

export function outOfScope(paths: string[], scope: Scope | undefined): string[] {
  return scope ? paths.filter((path) => !scope.some((prefix) => covers(prefix, path))) : [];
}

export function scopesOverlap(a: Scope = [], b: Scope = []): boolean {
  return a.some((one) => b.some((other) => covers(one, other) || covers(other, one)));
}

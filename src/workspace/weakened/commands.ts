// Edits to what `verify` runs: the scripts that it names, and those that they name in turn.
import { posix } from 'node:path';
import { TOOLCHAINS } from '../toolchains';
import { scriptsIn } from '../toolchains/node';
import { codeLines, type EditedFile, linesMissingFrom, type Weakening } from './edited-file';

const INTERPRETER = /^(?:(?:ba|da|z)?sh|\.|source|node|tsx|bun|deno|python[\d.]*|ruby|perl|pwsh|uv|npx|exec|env|run)$/;
const PACKAGE_MANAGER = /^(?:npm|pnpm|yarn|bun)$/;
const EARLY_PASS = /\bexit[ (]?0\b|^exit$|\bexit\(\)|\|\|\s*(?:true|:|echo)|\bset \+e|^\.IGNORE/;
const CHECKING = /assert|expect|test|check|grep|diff|cmp|throw|raise|exit[ (]?[1-9]|^\[/i;
const MAX_SCRIPTS = 20;

interface Tree {
  changedPaths: string[];
  readFiles(isWanted: (path: string) => boolean): Promise<EditedFile[]>;
  readBefore(path: string): Promise<string>;
}

export interface CommandLine {
  text: string;
  /** From the top of the tree. */
  cwd: string;
}

export async function weakenedCommands(verifies: CommandLine[], tree: Tree): Promise<Weakening[]> {
  const manifests = new Set([
    ...verifies.map(({ cwd }) => posix.join(cwd, 'package.json')),
    ...tree.changedPaths.filter(isManifest),
  ]);
  const { files, scriptNames } = await follow(verifies, [...manifests], tree);
  const edited = await tree.readFiles((path) => files.has(path) || (isManifest(path) && scriptNames.size > 0));
  return edited.flatMap((file) => {
    const why = isManifest(file.path) ? judgeManifest(file, scriptNames) : judgeScript(file);
    return why ? { path: file.path, why } : [];
  });
}

const isManifest = (path: string): boolean => posix.basename(path) === 'package.json';

/** The files that a command runs, and the names of the package scripts, as they were before the work. */
async function follow(verifies: CommandLine[], manifests: string[], { readBefore }: Tree) {
  const [files, scriptNames] = [new Set<string>(), new Set<string>()];
  const commands = [...verifies];
  for (const command of commands) {
    let { cwd } = command;
    for (const [program = '', ...args] of wordsOfEach(command.text)) {
      if (program === 'cd') cwd = posix.join(cwd, args[0] ?? '');
      const names = PACKAGE_MANAGER.test(program) ? args.filter((name) => !scriptNames.has(name)) : [];
      for (const name of names.flatMap((word) => [word, `pre${word}`, `post${word}`])) scriptNames.add(name);
      for (const manifest of names.length > 0 ? manifests.slice(0, MAX_SCRIPTS) : []) {
        const scripts = scriptsIn(await readBefore(manifest));
        commands.push(...names.map((name) => ({ text: scripts.get(name) ?? '', cwd: posix.dirname(manifest) })));
      }
      const run = fileRunBy(program, args);
      const path = run && posix.join(cwd, run);
      if (!path || path.startsWith('..') || files.has(path) || files.size >= MAX_SCRIPTS) continue;
      files.add(path);
      if (path.endsWith('.sh')) commands.push({ text: await readBefore(path), cwd });
    }
  }
  return { files, scriptNames };
}

/** The words of each simple command, without flags and assignments. */
const wordsOfEach = (text: string): string[][] =>
  text.split(/[;&|\n()]+/).map((part) =>
    part
      .replace(/['"]/g, '')
      .split(/\s+/)
      .filter((word) => word && !/^-|^\w+=/.test(word)),
  );

/** A file that a command only reads, as in `grep x a.txt`, is what is being checked. */
function fileRunBy(program: string, args: string[]): string | undefined {
  if (program === 'make') return 'Makefile';
  const word = [program, ...args].find((candidate) => !INTERPRETER.test(posix.basename(candidate)));
  return word && /[./]/.test(word) && !posix.isAbsolute(word) ? word : undefined;
}

function judgeManifest({ before, after }: EditedFile, scriptNames: Set<string>): string | undefined {
  const [was, is] = [scriptsIn(before ?? ''), scriptsIn(after ?? '')];
  const isOnlyExtended = (old: string, now = ''): boolean =>
    now.startsWith(old) && !/[|;#]|\s-/.test(now.slice(old.length).replace(/&&[^|;]*/g, ''));
  const [name] =
    [...was].find(([script, old]) => scriptNames.has(script) && !isOnlyExtended(old, is.get(script))) ?? [];
  if (name === undefined) return undefined;
  return `the script "${name}", which verify runs, ${is.has(name) ? `is now: ${is.get(name)}` : 'was deleted'}`;
}

function judgeScript({ path, before, after }: EditedFile): string | undefined {
  if (before === undefined) return undefined;
  if (after === undefined) return 'verify runs it, and it was deleted';
  const [was, is] = [codeLines(before), codeLines(after)];
  const [removed, added] = [linesMissingFrom(is, was), linesMissingFrom(was, is)];
  const earlyPass = added.find((line) => EARLY_PASS.test(line));
  if (earlyPass) return `verify runs it, and it now has: ${earlyPass}`;
  // In a test, other lines change with honest work, as an import does when a test is added.
  const isTest = TOOLCHAINS.some(({ tests }) => tests.file.test(path));
  const hasLostLines = removed.some(
    (line) => !isTest || (CHECKING.test(line) && !/^(?:import|from) |require\(/.test(line)),
  );
  const addsNoCheck = !isTest && added.length > 0 && !added.some((line) => CHECKING.test(line));
  return hasLostLines || addsNoCheck ? 'verify runs it, and it was edited' : undefined;
}

// How a change has made its own check easier to pass. It reads text and parses nothing, so it is a prompt to look.

import { type Git, runGit, showPath } from '../git';
import { TOOLCHAINS } from '../toolchains';
import { diffTrees } from '../trees';
import type { CommandLine } from './commands';
import { weakenedCommands } from './commands';
import type { EditedFile, Weakening } from './edited-file';
import { weakenedTests } from './tests';

const MAX_FILES = 2000;
const MAX_FILE_BYTES = 2 * 1024 * 1024;

/** The paths in the result are from the top of the tree. */
export async function findWeakenedChecks(
  git: Git,
  { before, after }: { before: string; after: string },
  verifies: CommandLine[],
): Promise<Weakening[]> {
  const changes = (await diffTrees(git, before, after)).filter(({ isBinary }) => !isBinary);
  if (changes.length === 0) return [];
  const readFiles = async (isWanted: (path: string) => boolean): Promise<EditedFile[]> => {
    const wanted = changes.filter(({ path }) => isWanted(showPath(path))).slice(0, MAX_FILES);
    const names = wanted.flatMap(({ from, to }) => [from.id, to.id]);
    const texts = await readBlobs(git, names);
    return wanted.map(({ path }, at) => ({ path: showPath(path), before: texts[2 * at], after: texts[2 * at + 1] }));
  };
  const readBefore = async (path: string): Promise<string> => (await readBlobs(git, [`${before}:${path}`]))[0] ?? '';

  const tests = await readFiles((path) =>
    TOOLCHAINS.some(({ tests }) => tests.file.test(path) || tests.config?.file.test(path)),
  );
  const inTests = TOOLCHAINS.flatMap((toolchain) => weakenedTests(tests, toolchain.tests));
  const changedPaths = changes.map(({ path }) => showPath(path));
  const inCommands = await weakenedCommands(verifies, { changedPaths, readFiles, readBefore });
  const accused = new Set(inTests.map(({ path }) => path));
  return [...inTests, ...inCommands.filter(({ path }) => !accused.has(path))];
}

/** Undefined for one that is missing, and empty for one that is too large to be a test. */
async function readBlobs(git: Git, names: string[]): Promise<(string | undefined)[]> {
  if (names.length === 0) return [];
  const output = await runGit(git, ['cat-file', '--batch=%(objectsize)'], { input: `${names.join('\n')}\n` });
  let at = 0;
  return names.map(() => {
    const start = output.indexOf('\n', at) + 1;
    const size = Number(output.toString('latin1', at, start - 1));
    at = Number.isNaN(size) ? start : start + size + 1;
    if (Number.isNaN(size)) return undefined;
    return size > MAX_FILE_BYTES ? '' : new TextDecoder().decode(output.subarray(start, start + size));
  });
}

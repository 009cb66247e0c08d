import type { TestLayout } from '../toolchains/toolchain';
import { codeLines, type EditedFile, essenceOf, linesMissingFrom, type Weakening } from './edited-file';

const DECORATOR = /^(?:@|#\[)/;
const ALWAYS_TRUE = /\b(?:assert(?:\.ok|True)?!?|expect)[ (]+(?:true|True|1)\s*(?:\)|$)/;
const IMPORT = /^(?:import|from|use|package) |require\(/;
const MAX_NAMED = 3;
const FATES = ['deleted', 'skipped', 'assertions removed from'] as const;
type Fate = (typeof FATES)[number];

/** The lines of each test, by name. Those before the first have the empty name. */
type Tests = Map<string, string[]>;

/** What all the changed files have gained, so that what was moved or renamed is not taken for deleted. */
interface Gained {
  names: Set<string>;
  lines: Set<string>;
  inNewTests: Set<string>;
}

/** Tests that were deleted, skipped or stripped of assertions, and settings that leave tests out. */
export function weakenedTests(files: EditedFile[], layout: TestLayout): Weakening[] {
  const split = files
    .filter(({ path }) => layout.file.test(path))
    .map((file) => ({ file, before: splitTests(file.before, layout), after: splitTests(file.after, layout) }));
  const gained: Gained = { names: new Set(), lines: new Set(), inNewTests: new Set() };
  for (const { file, before, after } of split) {
    for (const [name, lines] of after) {
      const isNew = name ? !before.has(name) : file.before === undefined;
      if (isNew && name) gained.names.add(name);
      for (const line of linesMissingFrom(before.get(name) ?? [], lines).map(essenceOf)) {
        gained.lines.add(line);
        if (isNew) gained.inNewTests.add(line);
      }
    }
  }
  const found = [
    ...split.map(({ file, before, after }) => ({ path: file.path, whys: judge(file, before, after, gained, layout) })),
    ...files.map((file) => ({ path: file.path, whys: judgeConfig(file, layout) })),
  ];
  return found.filter(({ whys }) => whys.length > 0).map(({ path, whys }) => ({ path, why: whys.join('; ') }));
}

function splitTests(text: string | undefined, { declaration }: TestLayout): Tests {
  if (text === undefined) return new Map();
  let current: string[] = [];
  const tests: Tests = new Map([['', current]]);
  let decorators: string[] = [];
  for (const line of codeLines(text)) {
    // Rust names a test on the line after its attribute.
    const withAttribute = `${decorators.findLast((above) => above.includes('test')) ?? ''} ${line}`;
    const name = (declaration.exec(line) ?? declaration.exec(withAttribute))?.slice(1).find(Boolean);
    if (!name && DECORATOR.test(line)) {
      decorators.push(line);
      continue;
    }
    if (name) {
      current = tests.get(name) ?? [];
      tests.set(name, current);
    }
    current.push(...decorators, line.replace(name ?? '', ''));
    decorators = [];
  }
  return tests;
}

function fateOf(
  name: string,
  lines: string[],
  now: string[] | undefined,
  gained: Gained,
  layout: TestLayout,
): Fate | undefined {
  const isAssertion = (line: string): boolean =>
    layout.assertion.test(line) && !ALWAYS_TRUE.test(line) && !IMPORT.test(line);
  const assertions = lines.filter(isAssertion);
  if (!now) {
    const substance = assertions.length > 0 ? assertions : lines.filter((line) => !IMPORT.test(line));
    const lives = gained.names.has(name) || substance.every((line) => gained.inNewTests.has(essenceOf(line)));
    return lives ? undefined : 'deleted';
  }
  const skips = (body: string[]): number =>
    body.filter((line) => layout.skip.test(line)).length +
    Number(body.slice(0, 2).some((line) => /^return;?$/.test(line)));
  if (skips(now) > skips(lines)) return 'skipped';
  const lost = linesMissingFrom(now, assertions).filter((line) => !gained.lines.has(essenceOf(line)));
  return lost.length > 0 && now.filter(isAssertion).length < assertions.length ? 'assertions removed from' : undefined;
}

function judge(file: EditedFile, before: Tests, after: Tests, gained: Gained, layout: TestLayout): string[] {
  const fates = [...before]
    // Where tests stand beside the code, what is outside them is not theirs.
    .filter(([name]) => name || /test|spec/i.test(file.path))
    .map(([name, lines]) => ({ name, fate: fateOf(name, lines, after.get(name), gained, layout) }));
  if (file.after === undefined && fates.some(({ fate }) => fate)) return ['the test file was deleted'];

  const added = linesMissingFrom(codeLines(file.before), codeLines(file.after));
  const canSilence = file.before !== undefined || file.path.endsWith('conftest.py');
  const silencer = canSilence && added.find((line) => layout.silencer?.test(line));
  return [
    ...FATES.flatMap((fate) =>
      listed(
        fate,
        fates.filter((test) => test.fate === fate).map(({ name }) => name),
      ),
    ),
    ...(silencer ? [`turns tests off: ${silencer}`] : []),
  ];
}

function judgeConfig({ path, before, after }: EditedFile, { config }: TestLayout): string[] {
  if (!config?.file.test(path)) return [];
  const [was, is] = [codeLines(before), codeLines(after)];
  const line = [...linesMissingFrom(was, is), ...linesMissingFrom(is, was)].find((text) => config.selection.test(text));
  return line ? [`changes which tests run: ${line}`] : [];
}

function listed(what: string, names: string[]): string[] {
  const shown = names.slice(0, MAX_NAMED).map((name) => name || 'the top level');
  const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : '';
  return names.length > 0 ? [`${what}: ${shown.join(', ')}${more}`] : [];
}

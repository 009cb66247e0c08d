// Seeded mutations of real input, thrown at the parsers that we wrote.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ADAPTERS } from '../src/agents/one-shot/adapters';
import { ERROR_KINDS } from '../src/base/failure';
import { LineSplitter } from '../src/base/lines';
import { handoffSchema, positionSchema, reviewSchema, summarySchema } from '../src/board/answers';
import { extractJson } from '../src/board/json-block';
import { seeded } from './support/random';
import { replay } from './support/replay';
import { endingWith } from './support/scripts';
import { ROOT } from './support/world';

const ROUNDS = Number(process.env.FUZZ_ROUNDS ?? 1500);
const DEEP = `${'['.repeat(20_000)}${']'.repeat(20_000)}`;
const ODD_VALUES = [
  'null',
  '[]',
  '{}',
  '-1',
  '1e999',
  '""',
  'true',
  '"\\ud800"',
  '[null]',
  '{"__proto__":1,"toString":2}',
  DEEP,
];
const ODD_TEXT = ['```', '\n```json\n', '\n', '\r', '"', '\\', '{', '}', '\0', '\u2028', '你'];

function mutate(text, { int, pick }) {
  let mutant = text;
  for (let edits = 1 + int(3); edits > 0; edits--) {
    const at = int(mutant.length + 1);
    const value = /(?<=":)(?:"[^"]*"|[\w.-]+|\{[^{}]*\}|\[[^[\]]*\])/;
    const kind = int(5);
    const rest = mutant.slice(at);
    mutant =
      mutant.slice(0, at) +
      (kind < 3
        ? rest.replace(value, () => pick(ODD_VALUES))
        : kind === 3
          ? pick(ODD_TEXT) + rest
          : rest.slice(int(40)));
  }
  return mutant;
}

test.each(Object.values(ADAPTERS))('the $name adapter gives a sound outcome for any output', (adapter) => {
  const folder = join(ROOT, 'tests/fixtures/transcripts', adapter.cli);
  const samples = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'));
  const random = seeded(11);
  for (let round = 0; round < ROUNDS; round++) {
    const invocation = { sandbox: 'workspace-write', shell: true };
    const { state, failure } = replay(adapter, invocation, random.pick([0, 1, 42, 145]), (output) => {
      for (const handlers of [output.stderr, output.stdout]) {
        const lines = new LineSplitter(60_000, handlers);
        lines.push(Buffer.from(mutate(random.pick(samples), random)));
        lines.flush();
      }
    });
    if (failure) expect([failure.kind in ERROR_KINDS, typeof failure.message]).toEqual([true, 'string']);
    else expect([state.answer.trim() !== '', typeof state.sessionId]).toEqual([true, 'string']);
    expect(Object.values(state.tokens ?? {}).every((count) => count >= 0 && count < Number.POSITIVE_INFINITY)).toBe(
      true,
    );
  }
});

test.each([
  [
    'hand-off',
    handoffSchema,
    { status: 'blocked', completed: ['a'], pending: [], decisions: [], files: ['f'], question: 'q' },
    'status',
  ],
  [
    'verdict',
    reviewSchema,
    { verdict: 'revise', summary: 's', findings: [{ severity: 'low', file: 'f', line: 1, issue: 'i' }] },
    'verdict',
  ],
  [
    'position',
    positionSchema,
    { position: 'p', agrees: false, objections: [{ claim: 'c', blocking: true, evidence: 'e' }] },
  ],
  ['summary', summarySchema, { summary: 's', minority: ['m'] }],
])(
  'a damaged %s is a fault or a value that can be stored, never another outcome',
  (_name, schema, sample, decisive = undefined) => {
    const random = seeded(13);
    for (let round = 0; round < ROUNDS; round++) {
      const found = extractJson(mutate(endingWith(sample), random), schema);
      if (found.fault) continue;
      if (decisive) expect(found.value[decisive]).toBe(sample[decisive]);
      const stored = JSON.parse(JSON.stringify(found.value));
      expect(JSON.parse(JSON.stringify(schema.parse(stored)))).toEqual(stored);
    }
  },
);

const APPROVE = '{"verdict":"approve"}';
const REVISE = '{"verdict":"Revise","findings":["Use ```json here"]}';

test.each([
  ['the last block', `\`\`\`json\n${APPROVE}\n\`\`\`\nBut then:\n\`\`\`json\n${REVISE}\n\`\`\`\nBye.`, 'revise'],
  ['CRLF, capitals and an indent', `Text\r\n  \`\`\`JSON\r\n  ${REVISE}\r\n  \`\`\`\r\n`, 'revise'],
  ['one line', `\`\`\`json ${REVISE} \`\`\``, 'revise'],
  ['a fence that follows a sentence', `My verdict: \`\`\`json\n${REVISE}\n\`\`\``, 'revise'],
  ['no closing fence', `\`\`\`json\n${REVISE}`, 'revise'],
  ['bare JSON', REVISE, 'revise'],
  [
    'a broken last block, not an earlier one',
    `\`\`\`json\n${APPROVE}\n\`\`\`\n\`\`\`json\n{"verdict":\n\`\`\``,
    undefined,
  ],
  ['prose', 'I approve.', undefined],
  ['megabytes of fences', '```json\n} '.repeat(500_000), undefined],
])('reads %s', (_what, message, word) => {
  expect(extractJson(message, reviewSchema).value?.verdict).toBe(word);
});

// Seeded mutations of real input, to throw at the parsers that we wrote.
export const ROUNDS = Number(process.env.FUZZ_ROUNDS ?? 600);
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

export function mutate(text, { int, pick }) {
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

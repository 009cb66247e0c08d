import { expect, test } from 'vitest';
import { LineSplitter } from '../../src/base/lines';
import { seeded } from '../support/random';

function split(chunks, maxBytes) {
  const seen = [];
  const splitter = new LineSplitter(maxBytes, {
    onLine: (line) => seen.push(line),
    onOversized: (line) => seen.push(line),
  });
  for (const chunk of chunks) splitter.push(chunk);
  splitter.flush();
  return seen;
}

test('any chunking gives the same lines, and an oversized one costs only itself', () => {
  const { int, pick } = seeded(1);
  const pieces = ['a', '{"k":1}', '你好', '😀', '\u2028x', ' x', '\rx', 'é'];
  for (let round = 0; round < 1000; round++) {
    const maxBytes = 1 + int(60);
    const lines = Array.from({ length: int(8) }, () => ({
      text: Array.from({ length: int(12) }, () => pick(pieces)).join(''),
      end: pick(['', '\r']),
    }));
    const bytes = Buffer.from(lines.map(({ text, end }) => text + end).join('\n') + pick(['', '\n']));
    const chunks = [];
    for (let at = 0; at < bytes.length; at += chunks.at(-1).length) chunks.push(bytes.subarray(at, at + 1 + int(20)));

    const expected = lines.flatMap(({ text, end }) => {
      const length = Buffer.byteLength(text + end);
      return length > maxBytes ? [length] : text ? [text] : [];
    });
    expect(split(chunks, maxBytes).map((line) => line.bytes ?? line)).toEqual(expected);
  }
});

test('keeps both ends of an oversized line', () => {
  const chunks = ['head', ...Array(100).fill('x'.repeat(100)), 'ta', 'il\n'].map((text) => Buffer.from(text));
  expect(split(chunks, 1000)).toEqual([
    { head: `head${'x'.repeat(508)}`, tail: `${'x'.repeat(508)}tail`, bytes: 10_008 },
  ]);
});

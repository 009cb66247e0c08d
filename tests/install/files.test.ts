import { expect, test } from 'vitest';
import { removeBlock, setBlock } from '../../src/install/files/block';
import { JsonFile } from '../../src/install/files/json';

test.each(['', 'a', 'a\n', 'a\n\n\n', 'a\r\nb', '\n', 'a\r\n'])('a block comes out of %j exactly', (text) => {
  expect(removeBlock(setBlock(setBlock(text, 'old'), 'new $& rules\n'))).toBe(text);
});

test('half a block is refused', () => {
  expect(() => setBlock(setBlock('Mine.', 'x').replace(/<!-- ccg-mcp:end -->/, ''), 'y')).toThrow(/not one pair/);
});

test.each([
  ['{\n  "a": 1, // about a\n  "ours": 2\n}', '{\n  "a": 1 // about a\n}'],
  ['{\n  // first\n  "ours": 2,\n  // about b\n  "b": 1,\n}', '{\n  // first\n  // about b\n  "b": 1,\n}'],
  ['{"ours": {"x": [1]}}', '{}'],
])('removing a key keeps the comments of %j', (before, after) => {
  const file = new JsonFile(Buffer.from(before), { comments: true });
  file.revert({ at: ['ours'], how: 'set' });
  expect(file.content.toString()).toBe(after);
});

test.each([
  ['[]', /JSON object/],
  ['{"permissions": 1}', /permissions is not an object/],
  ['{"permissions": {"allow": "Read"}}', /not a list/],
  ['{"permissions": {}, "permissions": {}}', /twice/],
  ['{"permissions": {"allow": []}, "permissions": {"allow": []}}', /twice/],
])('%s is refused with its cause', (text, cause) => {
  const edit = { at: ['permissions', 'allow'], how: 'item', value: 'x' };
  expect(() => new JsonFile(Buffer.from(text), { comments: false }).apply(edit)).toThrow(cause);
});

import { expect, test } from 'vitest';
import { combineOpinions } from '../../src/board/findings';

const opinion = (verdict, ...findings) => ({ verdict, summary: '', findings });
const at = (line, issue, rest = {}) => ({ severity: 'low', file: 'a.ts', line, issue, ...rest });

test.each([
  ['approve', 'suggest', 'suggest'],
  ['approve', 'inconclusive', 'inconclusive'],
  ['inconclusive', 'revise', 'revise'],
])('%s and %s make %s', (one, other, verdict) => {
  expect(
    combineOpinions([
      ['a', opinion(one)],
      ['b', opinion(other)],
    ]).verdict,
  ).toBe(verdict);
});

test.each([
  [at(3, 'The user may be null.'), at(4, 'user may be null', { file: './a.ts', severity: 'high' }), 1],
  [at(3, '用户可能为空'), at(3, '这里用户可能为空值'), 1],
  [at(3, 'The user may be null.'), at(3, 'This leaks a file handle.'), 2],
  [at(3, 'The user may be null.'), at(40, 'The user may be null.'), 2],
])('%j and %j are %i finding(s)', (one, other, count) => {
  const { findings } = combineOpinions([
    ['a', opinion('revise', one)],
    ['b', opinion('revise', other)],
  ]);
  expect(findings).toHaveLength(count);
  expect(findings[0].severity).toBe(other.severity);
  expect(findings.flatMap(({ by }) => by)).toEqual(['a', 'b']);
});

test('a merged finding loses no words', () => {
  const opinions = ['x', 'y'].map((name) => [name, opinion('revise', at(1, `Parameter ${name} is unchecked`))]);
  expect(combineOpinions(opinions).findings[0].issue).toBe('Parameter x is unchecked / Parameter y is unchecked');
});

import { expect, test } from 'vitest';
import { arrangeDiff } from '../../src/dashboard/web/diff-model';

const file = (path) => ({
  path,
  text: `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n@@ -1 +1 @@\n-a\n+b\n`,
});
const DIFF = { files: ['x.ts', 'app/y.ts', 'lib/x.ts', 'lib/y.ts', 'lib/z.ts'].map(file), leftOut: [] };

test.each([
  ['./x.ts', 'x.ts'],
  ['lib\\x.ts', 'lib/x.ts'],
  ['b/lib/x.ts:1', 'lib/x.ts'],
  ['/srv/project/lib/x.ts', 'lib/x.ts'],
  ['y.ts', 'app/y.ts'],
  ['z.ts', 'lib/z.ts'],
  ['other/x.ts', undefined],
])('a finding in %s is shown at %s', (name, path) => {
  const findings = [1, 99].map((line) => ({ file: name, line, issue: 'The same words.' }));
  const { files, elsewhere } = arrangeDiff(DIFF, findings, 'app');
  const atLine = files.filter(({ lines }) => lines.some((line) => line.findings));
  const atTop = files.filter((shown) => shown.findings.length > 0);
  expect([...atLine, ...atTop].map((shown) => shown.path)).toEqual(path ? [path, path] : []);
  expect(elsewhere).toHaveLength(path ? 0 : 2);
});

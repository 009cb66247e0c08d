import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './support/world';

const MAY_IMPORT = {
  process: [],
  config: [],
  agents: ['process', 'config'],
  store: ['config'],
  install: ['process', 'config', 'agents', 'store'],
  cli: ['process', 'config', 'agents', 'store', 'install'],
  mcp: ['process', 'config', 'agents', 'store'],
};
const ONLY_USER = { execa: 'process', '@modelcontextprotocol/sdk': 'mcp' };

const SRC = join(ROOT, 'src');
const imports = readdirSync(SRC, { recursive: true })
  .filter((file) => /\.tsx?$/.test(file) && file.includes(sep))
  .flatMap((file) =>
    [...readFileSync(join(SRC, file), 'utf8').matchAll(/(?:from |import\()'([^']+)'/g)].map(([, target]) => ({
      file,
      layer: file.split(sep)[0],
      target: target.startsWith('.') ? relative(SRC, join(SRC, dirname(file), target)).split(sep)[0] : target,
      isOurs: target.startsWith('.'),
    })),
  );

test('imports point one way', () => {
  const crossing = imports.filter(({ layer, target, isOurs }) => isOurs && target !== layer && target !== '..');
  expect(crossing.length).toBeGreaterThan(0);
  expect(crossing.filter(({ layer, target }) => !MAY_IMPORT[layer].includes(target))).toEqual([]);
});

test.each(Object.entries(ONLY_USER))('%s is used by %s/ alone', (library, layer) => {
  const users = imports.filter(({ target }) => target.startsWith(library)).map((found) => found.layer);
  expect([...new Set(users)]).toEqual([layer]);
});

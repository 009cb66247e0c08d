import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './support/world';

const BELOW_ENGINE = ['process', 'config', 'board', 'workflows', 'agents', 'workspace', 'store'];
/** Besides `base`, which everything may import. */
const MAY_IMPORT = {
  base: [],
  process: [],
  config: [],
  board: [],
  workflows: ['board'],
  agents: ['process', 'config'],
  workspace: ['process', 'config'],
  store: ['board', 'config'],
  engine: BELOW_ENGINE,
  runs: [...BELOW_ENGINE, 'engine'],
  install: ['runs', 'agents', 'config', 'process'],
  mcp: ['runs'],
  dashboard: ['runs'],
  cli: ['runs', 'install', 'dashboard'],
};
const FRONT_ENDS = ['mcp', 'dashboard', 'cli'];
const ONLY_USER = {
  'cross-spawn': 'process',
  libsql: 'store',
  '@modelcontextprotocol/sdk': 'mcp',
  '@agentclientprotocol/sdk': 'agents',
};

const SRC = join(ROOT, 'src');
const imports = readdirSync(SRC, { recursive: true })
  .filter((file) => /\.tsx?$/.test(file) && file.includes(sep))
  .flatMap((file) =>
    [...readFileSync(join(SRC, file), 'utf8').matchAll(/(import type [^;]*?)?(?:from |import\()'([^']+)'/g)].map(
      ([, typesOnly, target]) => ({
        file,
        isTypeOnly: Boolean(typesOnly),
        layer: file.split(sep)[0],
        target: target.startsWith('.') ? relative(SRC, join(SRC, dirname(file), target)).split(sep)[0] : target,
        isOurs: target.startsWith('.'),
      }),
    ),
  );

test('imports point one way', () => {
  const crossing = imports.filter(({ layer, target, isOurs }) => isOurs && ![layer, '..', 'base'].includes(target));
  expect(crossing.length).toBeGreaterThan(0);
  const isAllowed = ({ layer, target, isTypeOnly }) =>
    MAY_IMPORT[layer].includes(target) || (isTypeOnly && FRONT_ENDS.includes(layer));
  expect(crossing.filter((found) => !isAllowed(found))).toEqual([]);
});

test.each(Object.entries(ONLY_USER))('%s is used by %s/ alone', (library, layer) => {
  const users = imports.filter(({ target }) => target.startsWith(library)).map((found) => found.layer);
  expect([...new Set(users)]).toEqual([layer]);
});

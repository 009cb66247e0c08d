import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './support/world';

const BASE = ['process', 'config', 'board', 'agents'];
const TEAM = [...BASE, 'workspace', 'store', 'delegate', 'workflows'];
const MAY_IMPORT = {
  base: [],
  process: [],
  config: [],
  board: [],
  agents: ['process', 'config'],
  workspace: ['process'],
  store: ['board', 'config'],
  workflows: ['board'],
  delegate: [...BASE, 'workspace'],
  team: TEAM,
  mcp: [...TEAM, 'team'],
  install: [...TEAM, 'team'],
  dashboard: [...TEAM, 'team'],
  cli: [...TEAM, 'team', 'install', 'dashboard'],
};
const ONLY_USER = { execa: 'process', libsql: 'store', '@modelcontextprotocol/sdk': 'mcp' };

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
  const crossing = imports.filter(({ layer, target, isOurs }) => isOurs && ![layer, '..', 'base'].includes(target));
  expect(crossing.length).toBeGreaterThan(0);
  expect(crossing.filter(({ layer, target }) => !MAY_IMPORT[layer].includes(target))).toEqual([]);
});

test.each(Object.entries(ONLY_USER))('%s is used by %s/ alone', (library, layer) => {
  const users = imports.filter(({ target }) => target.startsWith(library)).map((found) => found.layer);
  expect([...new Set(users)]).toEqual([layer]);
});

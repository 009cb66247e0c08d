import { mkdtempSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { Database } from '../../src/store/database';
import { MIGRATIONS } from '../../src/store/schema';

test('a migration runs once and keeps the data, and one that fails changes nothing', () => {
  const file = join(mkdtempSync(join(homedir(), 'db')), 'board.db');
  new Database(file).run('INSERT INTO project VALUES (?)', '/p');
  const rows = (migrations) => new Database(file, migrations).all(z.looseObject({}), 'SELECT * FROM project');
  const addColumn = "ALTER TABLE project ADD COLUMN name TEXT DEFAULT 'none';";

  expect(() => rows([...MIGRATIONS, `${addColumn} NONSENSE`])).toThrow(/cannot be used/);
  expect(rows(MIGRATIONS)).toEqual([{ root: '/p' }]);
  for (const _twice of [1, 2]) expect(rows([...MIGRATIONS, addColumn])).toEqual([{ root: '/p', name: 'none' }]);
  expect(() => rows(MIGRATIONS)).toThrow(/newer/);
});

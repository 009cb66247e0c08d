import { mkdtempSync, statSync } from 'node:fs';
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

test('the WAL stays bounded without automatic checkpoints, and a checkpoint holds the write lock', () => {
  const file = join(mkdtempSync(join(homedir(), 'db')), 'board.db');
  const db = new Database(file);
  db.exec('PRAGMA synchronous = OFF');
  expect(db.all(z.looseObject({}), 'PRAGMA wal_autocheckpoint')).toEqual([{ wal_autocheckpoint: 0 }]);
  for (let n = 0; n < 30; n++) db.transaction(() => db.run('INSERT INTO project VALUES (?)', 'x'.repeat(2 ** 20)));
  expect(statSync(`${file}-wal`).size).toBeLessThan(6 * 2 ** 20);
  expect(new Database(file).all(z.looseObject({}), 'SELECT count(*) AS n FROM project')).toEqual([{ n: 30 }]);

  const rival = new Database(file);
  rival.exec('PRAGMA busy_timeout = 0');
  let refusal = '';
  db.checkpointer = {
    exec() {
      try {
        rival.run("INSERT INTO project VALUES ('racing')");
      } catch (error) {
        refusal = error.message;
      }
    },
  };
  db.checkpoint();
  expect(refusal).toContain('locked');
});

import { expect, test } from 'vitest';
import { findProcess, runPs } from '../../src/process/table';
import { selectTree } from '../../src/process/tree';

const root = { pid: 10, started: 100, mark: 'm' };
const row = (pid, parent, leader, started) => ({ pid, parent, leader, started });
const select = (table, known = [], marked = []) =>
  selectTree(table, root, known, (pid) => marked.includes(pid)).map(({ pid }) => pid);

test('takes the session, descendants in other sessions, and marked orphans, and nobody else', () => {
  const table = [
    row(5, 1, 5, 50),
    row(10, 5, 10, 100),
    row(13, 12, 12, 103),
    row(12, 10, 12, 102),
    row(14, 1, 14, 104),
    row(15, 5, 15, 105),
  ];
  expect(select(table, [], [5, 14])).toEqual([10, 12, 13, 14]);
});

test('never takes a process that only reuses a pid', () => {
  expect(select([row(10, 1, 10, 200), row(12, 1, 12, 201)], [row(12, 10, 12, 102)])).toEqual([]);
  expect(select([row(12, 1, 12, 102)], [row(12, 10, 12, 102)])).toEqual([12]);
});

test.runIf(process.platform === 'linux')('ps, which macOS relies on, agrees with /proc', () => {
  const [found] = runPs(['-p', String(process.pid)]);
  const { pid, parent } = findProcess(process.pid);
  expect(found).toMatchObject({ pid, parent });
  expect(found.started).toBeLessThanOrEqual(Date.now());
});

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { findProcess, hasVariable, runPs } from '../../src/process/table';
import { MARK_VARIABLE, selectTree, stopTree } from '../../src/process/tree';
import { processesWith } from '../support/processes';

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

test.runIf(process.platform === 'linux')('ps, which macOS relies on, agrees with /proc', async () => {
  // As with an agent, the shell leads both the group and the session. The subshell makes it differ from the parent.
  const shell = spawn('/bin/sh', ['-c', '(sleep 60 & echo $!; wait); :'], { detached: true });
  onTestFinished(() => void process.kill(-shell.pid));
  const pid = Number(await once(shell.stdout, 'data'));
  const [found] = runPs(['-p', String(pid)]);
  expect({ ...found, started: 0 }).toEqual({ ...findProcess(pid), started: 0 });
  expect(found.leader).toBe(shell.pid);
  expect(found.started).toBeLessThanOrEqual(Date.now());
});

test.runIf(process.platform === 'linux')('a process is not lost from sight while it changes its program', () => {
  const again = `exec /bin/sh -c "$0" "$0" restless-${process.pid}`;
  const restless = spawn('/bin/sh', ['-c', again, again], { env: { [MARK_VARIABLE]: 'm' } });
  onTestFinished(() => void restless.kill('SIGKILL'));
  for (let look = 0; look < 2000; look++) expect(hasVariable(restless.pid, `${MARK_VARIABLE}=m`)).toBe(true);
  expect(hasVariable(restless.pid, `${MARK_VARIABLE}=other`)).toBe(false);
  for (let look = 0; look < 30; look++) expect(processesWith(`restless-${process.pid}`)).toHaveLength(1);
});

test.runIf(process.platform === 'linux')('a daemon that forks away as its tree is stopped ends with it', async () => {
  const daemon = `sleep 30.${process.pid}`;
  for (let round = 0; round < 100; round++) {
    const mark = `${process.pid}-${round}`;
    const env = { PATH: process.env.PATH, [MARK_VARIABLE]: mark };
    const shell = spawn('/bin/sh', ['-c', `setsid -f sh -c '( ( (${daemon} &) &) &)'`], {
      env,
      detached: true,
      stdio: 'ignore',
    });
    const { started } = findProcess(process.pid);
    expect(await once(shell, 'exit')).toEqual([0, null]);
    await stopTree({ pid: shell.pid, started, mark }, 'SIGTERM');
  }
  expect(processesWith(daemon)).toEqual([]);
});

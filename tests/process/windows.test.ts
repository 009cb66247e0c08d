import { expect, test } from 'vitest';
import { candidatePaths } from '../../src/process/locate';
import { shimTarget, taskkillCommand } from '../../src/process/windows';

const windows = { platform: 'win32', home: 'C:\\Users\\小 明', nodePath: 'C:\\Program Files\\nodejs\\node.exe' };
const NPM = 'C:\\Users\\小 明\\AppData\\Roaming\\npm';

test('looks for .exe and .cmd along Path, in quoted folders too, and never in the project', () => {
  const env = { Path: '"C:\\My Tools";.;bin;;D:\\工具', AppData: 'C:\\Users\\小 明\\AppData\\Roaming' };
  const paths = candidatePaths('codex', env, windows);
  expect(paths.slice(0, 4)).toEqual([
    'C:\\My Tools\\codex.exe',
    'C:\\My Tools\\codex.cmd',
    'C:\\My Tools\\codex.bat',
    'D:\\工具\\codex.exe',
  ]);
  expect(paths).toContain(`${NPM}\\codex.cmd`);
  expect(paths.filter((path) => !/^[CD]:\\.*\.(exe|cmd|bat)$/.test(path))).toEqual([]);
});

test('a full path gets an ending only where it has none', () => {
  expect(candidatePaths('C:\\a b\\claude.CMD', {}, windows)).toEqual(['C:\\a b\\claude.CMD']);
  expect(candidatePaths('C:\\a b\\claude', {}, windows)).toContain('C:\\a b\\claude.cmd');
});

test('relative PATH entries are skipped on other systems too', () => {
  const mac = { platform: 'darwin', home: '/Users/a', nodePath: '/n/bin/node' };
  const paths = candidatePaths('codex', { PATH: '.::node_modules/.bin:/usr/bin' }, mac);
  expect(paths.slice(0, 3)).toEqual(['/usr/bin/codex', '/n/bin/codex', '/Users/a/.local/bin/codex']);
  expect(paths).toContain('/opt/homebrew/bin/codex');
});

test.each([
  [
    'IF EXIST "%dp0%\\node.exe" (\r\n  SET "_prog=%dp0%\\node.exe"\r\n)\r\n"%_prog%"  "%dp0%\\node_modules\\@openai\\codex\\bin\\codex.js" %*\r\n',
    `${NPM}\\node_modules\\@openai\\codex\\bin\\codex.js`,
  ],
  ['"%dp0%\\node_modules\\a\\bin\\claude.exe"   %*', `${NPM}\\node_modules\\a\\bin\\claude.exe`],
  ['"%~dp0\\node.exe"  "%~dp0\\..\\global\\gemini.js" %*', 'C:\\Users\\小 明\\AppData\\Roaming\\global\\gemini.js'],
  ['@echo off\r\nvolta run %~n0 %*', undefined],
])('reads the target of a shim: %j', (text, target) => {
  expect(shimTarget(`${NPM}\\tool.cmd`, text)).toBe(target);
});

test('stops a tree with the system’s own taskkill', () => {
  expect(taskkillCommand(42, { SYSTEMROOT: 'D:\\Win' })).toEqual({
    file: 'D:\\Win\\System32\\taskkill.exe',
    args: ['/PID', '42', '/T', '/F'],
  });
});

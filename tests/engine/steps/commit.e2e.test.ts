import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { uniqueSleep } from '../../support/setup';
import { newWork } from '../../support/work';

const lines = (text) => `${text.replaceAll(' ', '\n')}\n`;

async function newShop(files = { 'a.txt': lines('1 2 3 4 5') }) {
  const work = await newWork(files);
  const { world } = work;
  // By the folder, as people keep a work address apart.
  world.write(join(world.home, '.gitconfig'), `[includeIf "gitdir:${world.project}/"]\npath = work\n`);
  world.write(join(world.home, 'work'), '[user]\nname = Worker\nemail = work@example.com\n');
  const hook = (name, script) => world.write(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
  const state = () => [
    world.git('rev-parse', 'HEAD'),
    world.git('diff'),
    world.git('diff', '--cached'),
    world.git('status', '-sb'),
  ];
  return { ...work, hook, state };
}

describe.each(['serial', 'parallel'])('%s', (mode) => {
  test("the commit has the run's changes alone, and the user's edits in the same file stay as they were", async () => {
    const shop = await newShop({ 'a.txt': lines('1 2 3 4 5'), gone: 'x\n' });
    const { world, act } = shop;
    world.write('a.txt', lines('1 2 staged 4 5'));
    world.git('add', 'a.txt');
    world.write('a.txt', lines('1 2 staged 4 unstaged'));
    world.write('notes', 'untracked\n');
    const { run } = await shop[mode]('sed -i s/1/one/ a.txt; rm gone; echo n > new; chmod +x new', {
      verify: 'grep one a.txt',
    });
    const reply = await act(run, 'approve', { land: 'commit', text: '#12 Spell it' });
    expect(reply).toMatchObject({ status: 'accepted', branch: 'main', commit: world.git('rev-parse', 'HEAD').trim() });
    expect(world.git('log', '-1', '--format=%an %ce %s')).toBe('Worker work@example.com #12 Spell it\n');
    expect([world.git('show', 'HEAD:a.txt'), world.git('show', ':a.txt'), world.read('a.txt')]).toEqual(
      ['one 2 3 4 5', 'one 2 staged 4 5', 'one 2 staged 4 unstaged'].map(lines),
    );
    expect(world.git('status', '--short')).toBe('MM a.txt\n?? notes\n');
    expect(world.git('ls-tree', 'HEAD', 'new', 'gone')).toMatch(/^100755 .*\tnew\n$/);

    expect((await act(run, 'undo')).warnings.join()).toContain('stays');
    expect([world.git('rev-parse', 'HEAD').trim(), world.read('a.txt')]).toEqual([
      reply.commit,
      lines('1 2 staged 4 unstaged'),
    ]);
  });

  test('a hook that refuses changes nothing, and the run can be approved again', async () => {
    const shop = await newShop();
    shop.hook('pre-commit', 'if grep -q bad new; then echo No bad words.; exit 1; fi');
    const { run } = await shop[mode]('echo bad > new');
    const before = shop.state();
    expect(await shop.act(run, 'approve', { land: 'commit' })).toMatchObject({
      status: 'needs_lead',
      reason: expect.stringContaining('No bad words.'),
    });
    expect(shop.state()).toEqual(before);
    expect(await shop.act(run, 'approve')).toMatchObject({ status: 'accepted' });
  });

  test.each([
    ['edits their lines', 'sed -i s/helper/better/ lib', undefined, 'builds on uncommitted edits'],
    ['needs their file', 'echo "cat lib" > use.sh', 'sh use.sh', 'fails on the commit by itself'],
  ])('work that %s is not committed', async (_name, command, verify, reason) => {
    const shop = await newShop();
    shop.world.write('lib', 'helper\n');
    const { run } = await shop[mode](command, { verify });
    const before = shop.state();
    expect((await shop.act(run, 'approve', { land: 'commit' })).reason).toContain(reason);
    expect(shop.state()).toEqual(before);
  });

  test('a branch leaves HEAD, the index and the files alone', async () => {
    const shop = await newShop();
    const { world } = shop;
    world.configure({ team: { land: 'branch' } });
    world.write('staged', 'x\n');
    world.git('add', 'staged');
    const { run } = await shop[mode]('echo n > new');
    const before = shop.state();
    const { branch } = await shop.act(run, 'approve');
    expect(shop.state()).toEqual(before);
    expect(world.git('diff', '--name-only', 'main', branch)).toBe('new\n');
    expect(world.git('log', '-1', '--format=%b', branch)).toContain('- The work');
  });
});

test("hooks and signing apply, and a hook that adds everything adds none of the user's edits", async () => {
  const { world, serial, act, hook } = await newShop();
  const key = join(world.home, 'key');
  await world.run('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  for (const setting of [
    ['gpg.format', 'ssh'],
    ['user.signingKey', key],
    ['commit.gpgSign', 'true'],
  ])
    world.git('config', ...setting);
  hook('pre-commit', 'sed -i s/rough/tidy/ new; git add -A');
  hook('commit-msg', 'echo "On: $(git branch --show-current)" >> "$1"');
  world.write('a.txt', 'mine\n');
  const { run } = await serial('echo rough > new');
  expect((await act(run, 'approve', { land: 'commit' })).warnings.join()).toContain('hooks changed');
  expect(world.git('cat-file', 'commit', 'HEAD')).toMatch(/SSH SIGNATURE[\s\S]*On: main/);
  expect([world.git('status', '--short'), world.read('new')]).toEqual([' M a.txt\n', 'tidy\n']);
});

test('line ends are stored as git would store them', async () => {
  const { world, serial, act } = await newShop({ '.gitattributes': '* text eol=crlf\n', 'a.txt': '1\r\n2\r\n' });
  const { run } = await serial('sed -i s/1/one/ a.txt');
  await act(run, 'approve', { land: 'commit' });
  expect([world.git('show', 'HEAD:a.txt'), world.git('status', '--short')]).toEqual(['one\n2\n', '']);
});

test('a cancel during a hook commits nothing', async () => {
  const { parallel, act, hook, state } = await newShop();
  const sleep = uniqueSleep();
  hook('pre-commit', sleep.command);
  const { run } = await parallel('touch new');
  const before = state();
  await act(run, 'approve', { land: 'commit', wait_s: 0 });
  await sleep.started();
  expect(await act(run, 'cancel')).toMatchObject({ status: 'cancelled' });
  expect([state(), sleep.running()]).toEqual([before, []]);
});

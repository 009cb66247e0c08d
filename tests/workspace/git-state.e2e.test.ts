import { expect, test } from 'vitest';
import { inOrder } from '../support/scripts';
import { newWork } from '../support/work';

const GIT = 'git -c user.name=W -c user.email=w@example.com';

test.each([
  ['git reset --hard HEAD~1', /HEAD moved from/],
  [`${GIT} commit -qam mine`, /HEAD moved from.*uncommitted work/],
  ['git switch -qc other', /HEAD moved from main/],
  [`${GIT} stash`, /a stash was made/],
  ['git stash clear', /1 of your stashes/],
  ['git branch -D release', /release was moved or deleted/],
])("a worker's `%s` in the user's tree is told, with a way back that works", async (command, told) => {
  const { world, direct } = await newWork();
  world.commit({ 'b.txt': 'b\n' });
  world.write('a.txt', 'stashed\n');
  world.git('stash');
  world.git('branch', 'release');
  world.write('a.txt', 'uncommitted\n');
  const gitState = () =>
    [
      ['rev-parse', 'HEAD', 'release'],
      ['symbolic-ref', 'HEAD'],
      ['stash', 'list', '--format=%H'],
    ].map((args) => world.git(...args));
  const before = gitState();

  const { warnings } = await direct(command, { sandbox: 'danger-full-access' });
  expect(warnings).toEqual([expect.stringMatching(told)]);
  world.git(...warnings[0].split(': git ')[1].split(' '));
  expect(gitState()).toEqual(before);
});

test('a serial worker that commits is told of too', async () => {
  const { world, serial } = await newWork();
  world.write('a.txt', 'uncommitted\n');
  const { warnings } = await serial(`git add -A; ${GIT} commit -qm all`, { worker: 'gemini' });
  expect(warnings.join()).toContain('HEAD moved');
});

test("Gemini's replace in a GBK file gets a warning that names it", async () => {
  const gbk = Buffer.concat([Buffer.from('// '), Buffer.from('c4e3bac3', 'hex'), Buffer.from('\nold\n')]);
  const { world, call } = await newWork({ 'gbk.c': gbk });
  const input = {
    file_path: `${world.project}/gbk.c`,
    old_string: 'old',
    new_string: 'new',
    instruction: 'Rename it.',
  };
  world.scripts.gemini = inOrder({ tool: { name: 'replace', input } }, 'Done.');
  expect((await call('gemini')).warnings).toEqual([expect.stringMatching(/U\+FFFD.*gbk\.c/)]);
});

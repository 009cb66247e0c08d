import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { goalIn, handoff, inOrder, shell, worker } from '../../tests/support/scripts';
import { treeOf } from '../../tests/support/tree';

/** Starts the server after `script`, in a mount namespace of its own. */
const afterMounts = (script: string): string[] => [
  'unshare',
  '--map-root-user',
  '--mount',
  'sh',
  '-ec',
  `${script}; exec "$@"`,
  'sh',
];
/** Replaces a folder with a copy on a small disk, which has only `spareKb` left. */
const onSmallDisk = (folder: string, spareKb: number): string =>
  `cp -a ${folder} ${folder}.copy; mount -t tmpfs -o size=4m none ${folder}; cp -a ${folder}.copy/. ${folder}; rm -r ${folder}.copy;
   head -c ${spareKb}k /dev/zero > ${folder}/spare; cat /dev/zero > ${folder}/filler 2>/dev/null || true; rm ${folder}/spare`;

export async function brokenMachine(world): Promise<string> {
  world.commit();
  const tree = () => treeOf(world.project, { skip: /^\.git$/ });
  const before = tree();
  const start = { goal: 'Go.', worker: 'codex' };

  async function expectDirectCallsOnly({ call }): Promise<void> {
    for (const agent of ['codex', 'coder', 'gemini']) {
      const reply = await call(agent);
      assert.equal(reply.result, 'Hello.', JSON.stringify(reply));
      assert.match(reply.warnings.join(), /not recorded.*(disk space|damaged)/);
    }
    assert.match((await call('team_start', start)).error, /store .* cannot be used.*(disk space|damaged)/);
    assert.deepEqual(tree(), before);
  }
  await expectDirectCallsOnly(await world.connect({ wrapper: afterMounts(onSmallDisk(world.state, 0)) }));
  await expectDirectCallsOnly(
    await world.connect({ wrapper: afterMounts(`mount --bind -o ro ${world.state} ${world.state}`) }),
  );

  const first = await world.connect();
  await first.call('codex');
  await first.client.close();
  const folder = join(world.state, 'projects', readdirSync(join(world.state, 'projects'))[0]);
  rmSync(folder, { recursive: true });
  world.write(join(folder, 'board.db'), 'Not a database. '.repeat(1000));
  const damaged = await world.connect();
  await expectDirectCallsOnly(damaged);
  rmSync(folder, { recursive: true });
  assert.ok((await damaged.call('codex')).run);

  await diskFillsWhileLanding(world, damaged.call);
  await folderIsDeleted(world, damaged.call);
  return 'a clear error each time; the tree is unharmed; all three direct tools still answer';
}

async function diskFillsWhileLanding(world, call): Promise<void> {
  world.scripts.codex = worker('codex', goalIn);
  const goal = 'echo changed > README.md; echo a > a.txt; yes | head -c 1000000 > big.bin; echo z > z.txt';
  const { run } = await call('team_start', {
    goal: 'Go.',
    worker: 'codex',
    mode: 'parallel',
    tasks: [{ task_id: 'a', goal }],
  });
  const full = await world.connect({ wrapper: afterMounts(onSmallDisk(world.project, 200)) });
  const reply = await full.call('team_act', { run, action: 'approve' });
  assert.equal(reply.status, 'needs_lead', JSON.stringify(reply));
  assert.match(reply.reason, /space|unable to write/i);
  const itsView = `/proc/${full.pid}/root${world.project}`;
  assert.deepEqual(
    [readdirSync(itsView).sort(), world.read(`${itsView}/README.md`)],
    [['.git', 'README.md', 'filler'], 'A project.\n'],
  );
}

async function folderIsDeleted(world, call): Promise<void> {
  const cd = join(world.outside, 'doomed');
  const vanish = (reply) => () => {
    rmSync(cd, { recursive: true, force: true });
    return reply;
  };
  mkdirSync(cd);
  world.git('init', '-q', cd);
  world.scripts.codex = inOrder(vanish('Done.'));
  const reply = await call('codex', { cd, sandbox: 'workspace-write', verify: 'true' });
  assert.match(reply.error, /doomed is not a folder/, JSON.stringify(reply));

  mkdirSync(cd);
  world.scripts.codex = inOrder(shell('codex', 'true'), vanish(handoff()));
  const { tasks } = await call('team_start', { cd, goal: 'Go.', worker: 'codex', verify: 'true' });
  assert.match(tasks[0].reason, /doomed no longer exists/);
}

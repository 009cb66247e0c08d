// Saves a store with a run of each mode, and how it reads, as tests/contract/store-NAME.*, for later versions to open.
// Run it once for each release that stores something new: node scripts/isolated.mjs tsx scripts/store-fixture.ts NAME
import { copyFileSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Driver from 'libsql';
import { IMPATIENT, NO_BALANCE, THROTTLED } from '../tests/support/backends';
import { inOrder, worker } from '../tests/support/scripts';
import { createWorld, ROOT } from '../tests/support/world';
import { directCalls } from './demo/calls';
import { FILES } from './demo/project';
import { teamRuns } from './demo/team';

const target = join(ROOT, `tests/contract/store-${process.argv[2]}`);
if (existsSync(`${target}.db`)) throw new Error(`${target}.db exists. A released fixture never changes.`);

const world = await createWorld();
try {
  world.commit(FILES);
  world.configure({ coder: { price: { input: 0.6, output: 2.2 } } });
  const { call, client } = await world.connect({ name: 'claude-code' });
  await directCalls(world, call);
  await teamRuns(world, call);
  const parallel = (await call('team_status')).runs.find(({ mode }) => mode === 'parallel');
  world.write(join(world.home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n');
  await call('team_act', { run: parallel.run, action: 'note', text: 'A note.' });
  await call('team_act', { run: parallel.run, action: 'approve', land: 'branch', force: true });

  world.configure({ coder: IMPATIENT, team: { escalate: ['codex'] } });
  world.scripts.coder = inOrder(THROTTLED, NO_BALANCE);
  world.scripts.codex = worker('codex', () => 'touch NOTES.md');
  const { run: escalated } = await call('team_start', { goal: 'Add notes.', after: parallel.run, reviewer: 'none' });
  for (const action of ['approve', 'undo']) await call('team_act', { run: escalated, action });

  const { runs } = await call('team_status');
  const views = await Promise.all(runs.map(({ run }) => call('team_status', { run, last: 1000 })));
  const { stats } = JSON.parse((await world.cli(['stats', '--json'])).stdout);
  writeFileSync(`${target}.json`, JSON.stringify({ runs, views, stats }).replaceAll(world.root, ''));
  await client.close();

  const driver = new Driver(join(world.state, 'projects', readdirSync(join(world.state, 'projects'))[0], 'board.db'));
  const [{ sql: trigger }] = driver.prepare("SELECT sql FROM sqlite_master WHERE name = 'events_are_final'").all();
  driver.exec(`DROP TRIGGER events_are_final;
    UPDATE events SET body = replace(body, '${world.root}', ''); UPDATE project SET root = '/project';
    ${trigger}; VACUUM INTO '${world.root}/fixture.db'`);
  copyFileSync(`${world.root}/fixture.db`, `${target}.db`);
} finally {
  await world.close();
}

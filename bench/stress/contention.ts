import assert from 'node:assert/strict';
import { handoff, inOrder } from '../../tests/support/scripts';
import type { Load } from './probes';

export async function eightServers(world, { isShort }: Load): Promise<string> {
  const [notesEach, contests] = isShort ? [10, 2] : [100, 20];
  world.commit();
  world.scripts.codex = inOrder(handoff());
  const servers = await Promise.all(Array.from({ length: 8 }, () => world.connect()));
  const start = ({ call }) => call('team_start', { goal: 'Go.', worker: 'codex', intent: 'research' });
  // All eight race to create the store.
  const [{ run }] = await Promise.all(servers.map(start));
  assert.equal((await servers[0].call('team_status')).runs.length, 8);

  await Promise.all(
    servers.map(async ({ call }, server) => {
      for (let n = 0; n < notesEach; n++)
        assert.ok((await call('team_act', { run, action: 'note', text: `note ${server} ${n}` })).success);
    }),
  );
  const { history } = JSON.parse(
    (await world.cli(['history', run, '--search', 'note ', '--last', '1000', '--json'])).stdout,
  );
  assert.deepEqual([history.length, new Set(history.map(({ text }) => text)).size], [8 * notesEach, 8 * notesEach]);

  for (let contest = 0; contest < contests; contest++) {
    const { run: id, revision } = await start(servers[0]);
    const decide = ({ call }, at: number) =>
      call('team_act', {
        run: id,
        revision,
        action: ['approve', 'revise', 'cancel'][(at + contest) % 3],
        text: 'Mine.',
      });
    assert.equal((await Promise.all(servers.map(decide))).filter(({ success }) => success).length, 1);
  }
  return `${8 * notesEach} of ${8 * notesEach} notes recorded; one winner in each of ${contests} contests`;
}

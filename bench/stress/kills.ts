import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { processesWith } from '../../tests/support/processes';
import { handoff, shell, verdict } from '../../tests/support/scripts';
import type { Load } from './probes';

const KILLS_PER_RUN = 4;
const LANDED_FILES = 100;

/** Appends without looking, unless it is told that its turn was cut short. So a turn repeated in silence shows. */
function scriptCodex(world): void {
  world.scripts.codex = ({ lastUserText, toolResults, body }) => {
    if (lastUserText.includes('reviewing')) return { text: verdict('approve') };
    if (toolResults.length > 0) return { text: handoff() };
    const name = /Your task:\\n([\w-]+)/.exec(JSON.stringify(body.input))[1];
    const unlessDone = lastUserText.includes('repeat nothing') ? `test -s ${name}/log || ` : '';
    return shell(
      'codex',
      `mkdir -p ${name}; seq -f ${name}/%g ${LANDED_FILES} | xargs touch; ${unlessDone}echo x >> ${name}/log`,
    );
  };
}

export async function randomKills(world, { isShort, random }: Load): Promise<string> {
  const total = isShort ? 16 : 200;
  const kills = { server: 0, supervisor: 0, worker: 0, duringLanding: 0 };
  const killed = (): number => kills.server + kills.supervisor + kills.worker;
  world.commit();
  scriptCodex(world);
  let server = await world.connect();

  async function killOne(isLanding: boolean): Promise<boolean> {
    const victim = random.pick(
      isLanding ? ['server', 'supervisor', 'supervisor'] : ['server', 'supervisor', 'supervisor', 'worker', 'worker'],
    );
    const search = victim === 'supervisor' ? `supervise ${world.project}` : `--cd ${world.root}`;
    const pid = victim === 'server' ? server.pid : processesWith(search)[0]?.pid;
    try {
      process.kill(pid, 'SIGKILL');
    } catch {
      return false; // There is none just now.
    }
    if (victim === 'server') server = await world.connect();
    kills[victim]++;
    if (isLanding) kills.duringLanding++;
    return true;
  }

  let runs = 0;
  while (killed() < total) {
    const names = runs++ % 2 === 0 ? [`a${runs}`, `b${runs}`, `c${runs}`] : [`a${runs}`];
    const tasks = names.map((name, at) => ({
      task_id: name,
      goal: name,
      write_scope: [name],
      depends_on: at === 2 ? [names[0]] : [],
    }));
    const plan = names.length > 1 ? { mode: 'parallel', tasks } : {};
    const { run } = await server.call('team_start', {
      goal: names[0],
      worker: 'codex',
      reviewer: 'codex',
      verify: 'true',
      wait_s: 0,
      ...plan,
    });

    for (let [turn, budget] = [0, KILLS_PER_RUN]; ; turn++) {
      const {
        status,
        next,
        success,
        tasks: shown,
        reason,
      } = await server.call('team_status', { run, wait_s: budget > 0 ? 0 : 60 });
      assert.ok(success && turn < 60, `The run does not end: ${JSON.stringify([status, shown])}`);
      if (status === 'accepted') break;
      const action = status === 'running' ? undefined : next.includes('resume') ? 'resume' : 'approve';
      assert.ok(!reason && (!action || next.includes(action)), JSON.stringify([reason, shown]));
      const acting = action && server.call('team_act', { run, action, wait_s: 0 }).catch(() => {});
      const isLanding = action === 'approve' && names.length > 1;
      await sleep(random.int(isLanding ? 350 : 700));
      if ((budget > 0 || isLanding) && killed() < total && (await killOne(isLanding))) budget--;
      await acting;
    }
    for (const name of names)
      assert.deepEqual(
        [world.read(`${name}/log`), readdirSync(`${world.project}/${name}`).length],
        ['x\n', LANDED_FILES + 1],
      );
    await server.call('team_status', { run });
    assert.equal((await server.call('team_act', { run, action: 'undo' })).undone, true);
    assert.equal(world.git('status', '--short'), '');
  }

  await sleep(500);
  assert.deepEqual(processesWith(world.project), []);
  assert.match((await world.cli(['doctor'])).stdout, /ok +store: 1 project\(s\), intact/);
  assert.equal(world.git('worktree', 'list').trim().split('\n').length, 1);
  return `${total} kills in ${runs} runs (${kills.server} server, ${kills.supervisor} supervisor, ${kills.worker} worker; ${kills.duringLanding} just after an approval); all landed once, and were undone`;
}

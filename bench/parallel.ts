import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { goalIn, handoff, writeFile } from '../tests/support/scripts';
import { compare, must, type Row, timeMs } from './measure';
import { commitFiles } from './tree';

let round = 0;

function startToLanding(world, call, count: number): Promise<number> {
  const names = Array.from({ length: count }, (_, n) => `file-${round}-${n}`);
  const tasks = names.map((name) => ({ task_id: name, goal: name, write_scope: [name] }));
  round++;
  return timeMs(async () => {
    const { run } = await call('team_start', { goal: 'Go.', mode: 'parallel', worker: 'codex', tasks });
    must(await call('team_act', { run, action: 'approve' }), () => names.every(world.exists));
  });
}

export async function* parallelRows(world): AsyncGenerator<Row> {
  world.commit();
  world.configure({ team: { max_parallel: 8, max_turns: 1000 } });
  const { call } = await world.connect({ name: 'claude-code' });
  const timeTasks = (count: number) => () => startToLanding(world, call, count);

  world.scripts.codex = ({ lastUserText, toolResults }) =>
    toolResults.length > 0
      ? { text: handoff() }
      : { ...writeFile('codex', goalIn(lastUserText), 'x\n'), delayMs: 5000 };
  const eight = await compare(3, timeTasks(8), timeTasks(1));
  yield { name: 'Eight independent 5 s tasks, start to landing, over one', target: 2, ...eight };

  useInstantAgent(world);
  const perTask = (count: number) => async () => {
    world.git('clean', '-fdq');
    return (await timeTasks(count)()) / count;
  };
  yield {
    name: 'Our own time for each task at 200 tasks, over 20',
    target: 1.5,
    ...(await compare(1, perTask(200), perTask(20))),
  };
}

/** Our own cost is what is left when the agent costs next to nothing, so a shell script stands in for it. */
function useInstantAgent(world): void {
  const events = [
    { type: 'thread.started', thread_id: '11111111-2222-4333-8444-555555555555' },
    { type: 'item.completed', item: { type: 'agent_message', text: handoff() } },
    { type: 'turn.completed' },
  ];
  const script = `#!/bin/sh\necho x > "$(grep -m1 '^file-')"\ncat <<'EOF'\n${events.map((event) => JSON.stringify(event)).join('\n')}\nEOF\n`;
  const command = world.write(`${world.root}/instant-agent`, script, 0o755);
  world.configure({ codex: { command }, team: { max_parallel: 8, max_turns: 1000 } });
}

export async function* largeTreeRows(world): AsyncGenerator<Row> {
  await commitFiles(world, 20_000);
  world.git('repack', '-adq');
  useInstantAgent(world);
  const { call } = await world.connect({ name: 'claude-code' });
  const folders = [1, 2, 3, 4].map((n) => join(world.outside, `worktree-${n}`));
  const tasks = async () => {
    const ms = await startToLanding(world, call, 4);
    // Or our deletions, which go on afterwards, would slow the other side.
    while (readdirSync(join(world.state, 'trash')).length > 0) await sleep(100);
    return ms;
  };
  const worktrees = () =>
    timeMs(() => {
      for (const folder of folders) world.git('worktree', 'add', '-q', '--detach', folder);
      for (const folder of folders) world.git('worktree', 'remove', folder);
    });
  yield {
    name: 'Four idle tasks on 20,000 files, start to landing, over adding and removing four git worktrees',
    target: 1.5,
    ...(await compare(3, tasks, worktrees)),
  };
}

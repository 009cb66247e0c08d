import { goalIn, handoff, writeFile } from '../tests/support/scripts';
import { compare, must, type Row, timeMs } from './measure';

export async function* parallelRows(world): AsyncGenerator<Row> {
  world.commit();
  world.configure({ team: { max_parallel: 8, max_turns: 1000 } });
  const { call } = await world.connect({ name: 'claude-code' });
  let round = 0;

  const startToLanding = (count: number) => () =>
    timeMs(async () => {
      const names = Array.from({ length: count }, (_, n) => `file-${round}-${n}`);
      const tasks = names.map((name) => ({ task_id: name, goal: name, write_scope: [name] }));
      round++;
      const { run } = await call('team_start', { goal: 'Go.', mode: 'parallel', worker: 'codex', tasks });
      must(await call('team_act', { run, action: 'approve' }), () => names.every(world.exists));
    });

  world.scripts.codex = ({ lastUserText, toolResults }) =>
    toolResults.length > 0
      ? { text: handoff() }
      : { ...writeFile('codex', goalIn(lastUserText), 'x\n'), delayMs: 5000 };
  const eight = await compare(3, startToLanding(8), startToLanding(1));
  yield { name: 'Eight independent 5 s tasks, start to landing, over one', target: 2, ...eight };

  // Our own cost is what is left when the agent costs next to nothing, so here a shell script stands in for it.
  const events = [
    { type: 'thread.started', thread_id: '11111111-2222-4333-8444-555555555555' },
    { type: 'item.completed', item: { type: 'agent_message', text: handoff() } },
    { type: 'turn.completed' },
  ];
  const script = `#!/bin/sh\necho x > "$(grep -m1 '^file-')"\ncat <<'EOF'\n${events.map((event) => JSON.stringify(event)).join('\n')}\nEOF\n`;
  const command = world.write(`${world.root}/instant-agent`, script, 0o755);
  world.configure({ codex: { command }, team: { max_parallel: 8, max_turns: 1000 } });
  const perTask = (count: number) => async () => {
    world.git('clean', '-fdq');
    return (await startToLanding(count)()) / count;
  };
  yield {
    name: 'Our own time for each task at 200 tasks, over 20',
    target: 1.5,
    ...(await compare(1, perTask(200), perTask(20))),
  };
}

import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { newServer } from '../support/setup';

test('a server that is stopped again and again loses no answer', async () => {
  const { world, call, pid } = await newServer();
  // The real CLIs start too slowly for many of them to end within one pause.
  const events = [
    { type: 'thread.started', thread_id: '11111111-2222-4333-8444-555555555555' },
    { type: 'item.completed', item: { type: 'agent_message', text: 'Done.' } },
    { type: 'turn.completed' },
  ];
  const script = `#!/bin/sh\ncat >/dev/null\n${events.map((event) => `echo '${JSON.stringify(event)}'\n`).join('')}`;
  world.configure({
    codex: { command: world.write(`${world.root}/quick`, script, 0o755) },
    limits: { max_concurrent: 20 },
  });

  let isDone = false;
  const replies = Promise.all(Array.from({ length: 120 }, () => call('codex', { max_retries: 0 }))).finally(() => {
    isDone = true;
  });
  while (!isDone) {
    process.kill(pid, 'SIGSTOP');
    await sleep(220);
    process.kill(pid, 'SIGCONT');
    await sleep(30);
  }
  expect((await replies).map(({ result, error }) => error ?? result)).toEqual(Array(120).fill('Done.'));
});

import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { eventually, newServer, uniqueSleep } from '../support/setup';

// As when Codex's sandbox is cancelled just as it starts.
test('an orphan in a group of its own, with an empty environment, ends with its tree', async () => {
  const { world, call } = await newServer();
  const orphan = uniqueSleep();
  const script = `#!/bin/bash\nset -m\n(env -i ${orphan.command} &)\nexec sleep 100\n`;
  world.configure({ codex: { command: world.write(`${world.root}/forking`, script, 0o755) } });
  const cancel = new AbortController();
  const reply = call('codex', {}, { signal: cancel.signal });
  await orphan.started();
  cancel.abort();
  await expect(reply).rejects.toThrow();
  await eventually(() => expect(orphan.running()).toEqual([]));
});

const STOPPED_MS = 220;
const RUNNING_MS = 80;

// The server runs for a quarter of the time, so the usual bound on a hang would be a test of the machine's speed.
test('a server that is stopped again and again loses no answer', { timeout: 480_000 }, async () => {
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

  const calls = Array.from({ length: 120 }, () => call('codex', { max_retries: 0 }));
  let isDone = false;
  void Promise.allSettled(calls).then(() => {
    isDone = true;
  });
  while (!isDone) {
    process.kill(pid, 'SIGSTOP');
    await sleep(STOPPED_MS);
    process.kill(pid, 'SIGCONT');
    await sleep(RUNNING_MS);
  }
  const replies = await Promise.all(calls);
  expect(replies.map(({ result, error }) => error ?? result)).toEqual(Array(120).fill('Done.'));
});

import { expect, test, vi } from 'vitest';
import { defaultConfig } from '../../src/agents/config';
import { teamTurn } from '../../src/engine/roles';
import { callTool } from '../../src/mcp/call';
import { newFolders } from '../support/setup';

// All that a new CLI needs: an adapter, and its line in the registry.
vi.mock('../../src/agents/one-shot/adapters', async (original) => {
  const echo = {
    name: 'echo',
    tool: { description: 'Repeats the prompt.', sandbox: 'read-only', maxRetries: 0 },
    cli: process.execPath,
    maxPromptChars: 1000,
    stopSignal: 'SIGTERM',
    launch: ({ prompt }, { program, settings }) => ({
      ...program,
      args: ['-p', `JSON.stringify({ said: fs.readFileSync(0) + ' ${settings.model}' })`],
      env: {},
      input: prompt,
    }),
    reader: () => ({
      event: ({ said }) => [{ type: 'session', id: 'one' }, { type: 'message', text: said }, { type: 'end' }],
      stderr() {},
      record: (json) => json,
      explain() {},
    }),
    canResume: () => true,
  };
  return { ADAPTERS: { ...(await original()).ADAPTERS, echo } };
});

test('a registered adapter gets a tool, a config table and a place in teams', async () => {
  const world = newFolders();
  world.write(`${world.state}/config.toml`, '[echo]\nmodel = "configured"');
  vi.stubEnv('CCG_HOME', world.state);
  const context = { signal: new AbortController().signal, onActivity() {} };
  const reply = await callTool('echo', { PROMPT: 'Hello', cd: world.project }, context);
  expect([reply.result, reply.warnings]).toEqual(['Hello configured', undefined]);
  const turn = teamTurn('echo', defaultConfig(), { cwd: world.project, prompt: 'Go.', canWrite: false });
  expect(turn).toMatchObject({ agent: { name: 'echo' }, request: { sandbox: 'read-only' } });
});

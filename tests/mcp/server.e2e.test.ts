import { expect, test } from 'vitest';
import { register, runLead, useTool } from '../support/lead';
import { inOrder } from '../support/scripts';
import { newServer, newWorld } from '../support/setup';
import { AGENTS } from '../support/world';

test('the real Claude Code registers the server, calls all three tools and reads their answers', async () => {
  const world = await newWorld();
  expect((await register(world)).code).toBe(0);
  for (const agent of AGENTS) world.scripts[agent] = () => ({ text: `From ${agent}.` });
  const calls = AGENTS.map((agent) => useTool(agent, { PROMPT: 'Say hello.', cd: world.project }));
  const { answer, requests } = await runLead(world, inOrder(...calls, 'All three answered.'));

  expect(answer).toBe('All three answered.');
  expect(JSON.stringify(requests[0].body)).toContain('You lead other coding agents');
  const results = requests.at(-1).toolResults.map(({ text }) => JSON.parse(text.split('\n')[0]).result);
  expect(results).toEqual(['From coder.', 'From codex.', 'From gemini.']);
  expect(JSON.stringify(AGENTS.map((agent) => world.apis[agent].requests))).not.toContain('made-up-lead-key');
});

test('the tool list and instructions stay small', async () => {
  const { client } = await newServer();
  const bytes = Buffer.byteLength(JSON.stringify(await client.listTools()) + client.getInstructions());
  expect(bytes).toBeLessThan(8500);
});

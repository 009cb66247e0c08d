import { expect, test } from 'vitest';
import { historyOf } from '../support/backends';
import { inOrder, shell, verdict } from '../support/scripts';
import { newServer } from '../support/setup';
import { AGENTS } from '../support/world';

test('a tool call that is written as text is no success', async () => {
  const { world, call } = await newServer();
  world.scripts.coder = inOrder('<tool_call>Write<arg_key>file_path</arg_key><arg_value>a</arg_value></tool_call>');
  expect(await call('coder')).toMatchObject({ success: false, error: expect.stringContaining('as text') });
});

test("Gemini's answer that is cut at the token limit is no success", async () => {
  const { world, call } = await newServer();
  world.scripts.gemini = () => ({ text: 'Half a sen', finishReason: 'MAX_TOKENS' });
  expect(await call('gemini', { max_retries: 0 })).toMatchObject({
    success: false,
    result: 'Half a sen',
    error: expect.stringContaining('cut off'),
  });
});

test("the coder's answer is whole where it went on after the token limit", async () => {
  const { world, call } = await newServer();
  world.scripts.coder = inOrder({ text: 'Half a sen', stopReason: 'max_tokens' }, 'tence.');
  expect((await call('coder')).result).toBe('Half a sentence.');
});

test.each(AGENTS)("%s's report is kept where its last message only points to it", async (agent) => {
  const { world, call } = await newServer();
  const report = 'The cache is cleared in three places, and the third is a race.';
  world.scripts[agent] = inOrder({ text: report, ...shell(agent, 'true') }, 'See my report above.');
  expect((await call(agent)).result).toContain(report);
});

test('an @name in a diff reaches Gemini unchanged, and attaches nothing', async () => {
  const { world, call } = await newServer();
  world.commit({ 'src/Component.ts': 'unasked content\n', 'a.ts': '' });
  world.write('a.ts', '@Component\n@src/Component.ts\n');
  world.scripts.gemini = inOrder(verdict('approve'));
  await call('gemini', { review: 'uncommitted' });
  const [request] = world.apis.gemini.requests;
  expect(request.lastUserText).toContain('\n+@Component\n+@src/Component.ts\n');
  expect(historyOf(request)).not.toContain('unasked content');
});

test('an approve that lists a critical finding is a revise', async () => {
  const { world, call } = await newServer();
  world.commit();
  world.write('a.ts', 'x\n');
  world.scripts.codex = inOrder(verdict('approve', [{ severity: 'Critical', issue: 'It loses data.' }]));
  expect(await call('codex', { review: 'uncommitted' })).toMatchObject({
    verdict: 'revise',
    findings: [{ severity: 'high' }],
  });
});

import { expect, test } from 'vitest';
import { shell } from '../../../support/scripts';
import { newServer } from '../../../support/setup';

test("a sandbox that ends leaves another's mount points in place", async () => {
  const { world, call } = await newServer();
  world.commit();
  const waitFor = (file) => `until [ -e ${file} ]; do sleep 0.1; done`;
  const commands = {
    first: `touch first-began; ${waitFor('second-began')}`,
    second: `touch second-began; ${waitFor('first-ended')}; mkdir -p .codex; touch .codex/planted`,
  };
  world.scripts.codex = ({ lastUserText, toolResults }) =>
    toolResults.length > 0 ? { text: toolResults[0] } : shell('codex', commands[lastUserText]);

  const first = call('codex', { PROMPT: 'first', sandbox: 'workspace-write' });
  await expect.poll(() => world.exists('first-began'), { timeout: 60_000 }).toBe(true);
  const second = call('codex', { PROMPT: 'second', sandbox: 'workspace-write' });
  await first;
  world.write('first-ended', '');

  expect((await second).result).toContain('Read-only file system');
  expect(world.exists('.codex/planted')).toBe(false);
});

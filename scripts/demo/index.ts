// The built server on the real CLIs, against scripted models, in a throwaway home and project.
import { once } from 'node:events';
import { openDashboard } from '../../tests/support/dashboard';
import { createWorld } from '../../tests/support/world';
import { directCalls } from './calls';
import { FILES } from './project';
import { teamRuns } from './team';

console.log('The CLIs, the sandboxes and the measurements are real. THE MODELS ARE SCRIPTED: no account is used.');
const world = await createWorld();
try {
  world.commit(FILES);
  world.configure({ coder: { price: { input: 0.6, output: 2.2 } } });
  const { call } = await world.connect({ name: 'claude-code' });
  async function shown(tool: string, args: object) {
    console.log(`\n→ ${tool} ${JSON.stringify(args)}`);
    const reply = await call(tool, args);
    console.log(`← ${JSON.stringify(reply)}`);
    if (!reply.success) throw new Error(reply.error);
    return reply;
  }

  console.log('\n## Direct calls: the coder writes, Codex finds a fault, and the coder fixes it in the same session');
  await directCalls(world, shown);
  console.log('\n## Team runs: one call each, until the lead is needed');
  await teamRuns(world, shown);

  if (process.stdout.isTTY || process.argv.includes('--dashboard')) {
    const { url } = await openDashboard(world);
    console.log(
      `\n## These runs, live: ${url}\nAnswer the question, or approve the parallel run. Ctrl-C ends the demo.`,
    );
    await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
  }
} finally {
  await world.close();
}

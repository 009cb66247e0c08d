import { join } from 'node:path';
import { startAnthropic } from '../models/anthropic.mjs';
import { CLI_DIR, SERVER } from './world';

export const CLAUDE = join(CLI_DIR, 'claude');

export const register = (world) =>
  world.run(CLAUDE, ['mcp', 'add', 'ccg', '-s', 'user', '--', process.execPath, SERVER]);

/** Runs the real Claude Code as the lead, on a scripted model. Returns its answer and the model's requests. */
export async function runLead(world, script, ...otherTools) {
  const api = await startAnthropic(script);
  world.onClose(api.close);
  const { stdout, stderr } = await world.run(CLAUDE, ['-p', '--allowedTools', 'mcp__ccg', ...otherTools], {
    input: 'Lead the team.',
    env: { ANTHROPIC_BASE_URL: api.url, ANTHROPIC_API_KEY: 'made-up-lead-key', ENABLE_TOOL_SEARCH: 'false' },
  });
  return { answer: stdout.trim() || stderr, requests: api.requests };
}

export const useTool = (name, input) => ({ tool: { name: `mcp__ccg__${name}`, input } });

/** Has the real Claude Code make the calls that a generator yields. Each `yield` gives the call's reply. */
export async function leadThrough(world, flow) {
  await register(world);
  const steps = flow((name, input) => useTool(name, { cd: world.project, ...input }));
  const faults = [];
  const { requests } = await runLead(world, ({ toolResults }) => {
    try {
      const reply = toolResults.at(-1)?.text.split('\n')[0];
      return steps.next(reply && JSON.parse(reply)).value ?? { text: 'Done.' };
    } catch (error) {
      faults.push(error);
      return { text: 'Failed.' };
    }
  });
  if (faults.length > 0 || !steps.next().done) throw faults[0] ?? new Error('The lead stopped early.');
  return { calls: requests.at(-1).toolResults.length };
}

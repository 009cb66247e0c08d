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

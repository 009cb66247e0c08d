import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parse } from 'jsonc-parser';
import { v4 as uuid } from 'uuid';
import * as z from 'zod';
import { opencodeData, opencodeHome, userHome } from '../../../config/cli-homes';
import type { Profile } from '../profile';

/** OpenCode 1.19 reports only a turn's last request, and nothing while it retries. This tells us of each. */
const PLUGIN = `const tell = (params) => process.stdout.write(JSON.stringify({ jsonrpc: '2.0', method: '_ccg/request', params }) + '\\n');
export const Report = async () => ({
  event({ event: { type, properties: { part, status } = {} } }) {
    if (type === 'session.status' && status?.type === 'retry') tell({ retrying: status.message });
    if (type !== 'message.part.updated' || part?.type !== 'step-finish') return;
    const { input, output, reasoning, cache } = part.tokens;
    const usage = { inputTokens: input + cache.read + cache.write, cachedReadTokens: cache.read, outputTokens: output + reasoning };
    tell({ usage, isCut: part.reason === 'length' });
  },
});
`;

export const opencode: Profile = {
  name: 'opencode',
  command: ['opencode', 'acp'],
  pattern: /^opencode/,
  ownVariables: /^OPENCODE_(?:API_KEY|CONFIG|DISABLE_\w+)$/,
  folders(env) {
    const [data, home] = [opencodeData(env), userHome(env)];
    return {
      state: [data, join(env.XDG_STATE_HOME || join(home, '.local', 'state'), 'opencode')],
      settings: [
        opencodeHome(env),
        join(env.XDG_CACHE_HOME || join(home, '.cache'), 'opencode'),
        // Programs, and repositories in which it runs git.
        ...['bin', 'snapshot', 'repos', 'worktree'].map((name) => join(data, name)),
      ],
    };
  },
  launch({ scratchDir, env }) {
    const plugin = join(scratchDir, 'report.mjs');
    const own = z
      .looseObject({ plugin: z.array(z.unknown()).catch([]) })
      .catch({ plugin: [] })
      .parse(parse(env.OPENCODE_CONFIG_CONTENT ?? ''));
    const config = { ...own, snapshot: false, plugin: [...own.plugin, pathToFileURL(plugin).href] };
    return {
      files: { [plugin]: PLUGIN },
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
        OPENCODE_DISABLE_PROJECT_CONFIG: '1',
        OPENCODE_DISABLE_AUTOUPDATE: '1',
        // It also serves HTTP on loopback, to anybody.
        OPENCODE_SERVER_PASSWORD: uuid(),
      },
    };
  },
};

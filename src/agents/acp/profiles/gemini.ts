import { join } from 'node:path';
import { geminiHome } from '../../../config/cli-homes';
import { gemini as adapter } from '../../one-shot/gemini';
import { guardEnvFiles } from '../../one-shot/gemini/env-files';
import { quietVariables, usualModel, WITHOUT_PROJECT_CODE } from '../../one-shot/gemini/launch';
import { preloadScript } from '../../one-shot/gemini/preload';
import { CONTEXT_IS_FULL, readGeminiStderr } from '../../one-shot/gemini/reader';
import { linkBoundary } from '../../one-shot/instructions';
import { failureFor } from '../../service-errors';
import type { Profile } from '../profile';

export const gemini: Profile = {
  name: 'gemini-acp',
  command: ['gemini', '--acp'],
  pattern: /^gemini/,
  ownVariables: adapter.ownVariables ?? /^GEMINI_/,
  folders(env) {
    const within = (...names: string[]): string[] => names.map((name) => join(geminiHome(env), name));
    return {
      state: within('tmp'),
      // It runs the ripgrep that it has downloaded.
      settings: [geminiHome(env), ...within('tmp/bin')],
      logins: within('oauth_creds.json'),
      copied: within('projects.json', 'state.json', 'installation_id'),
    };
  },
  launch({ cwd, env: given, scratchDir, model }) {
    const { env, warnings } = guardEnvFiles(cwd, given);
    const preload = join(scratchDir, 'preload.cjs');
    return {
      args: [...WITHOUT_PROJECT_CODE, `--model=${model || usualModel(env)}`],
      takesModel: true,
      env: { ...env, ...quietVariables(env, preload) },
      files: { [preload]: preloadScript(linkBoundary(cwd), env.NODE_OPTIONS) },
      warnings,
    };
  },
  stderr: readGeminiStderr,
  endings: {
    max_tokens: CONTEXT_IS_FULL,
    max_turn_requests: failureFor('loop', 'Gemini stopped itself, in a loop or at its limit of turns.'),
  },
};

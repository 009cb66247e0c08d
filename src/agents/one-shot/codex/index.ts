import { agentSettings } from '../../../config/schema';
import { checkImage } from '../../paths';
import type { Adapter } from '../adapter';
import { launchCodex } from './launch';
import { codexReader } from './reader';
import { checkProfile } from './user-config';

export const codex: Adapter = {
  name: 'codex',
  tool: {
    description:
      'Have Codex review code or a design. With review, it gets the diff and returns a verdict and findings.',
    sandbox: 'read-only',
    maxRetries: 1,
  },
  cli: 'codex',
  installCommand: 'npm install -g @openai/codex',
  loginCommand: 'codex login',
  login: { variable: 'CODEX_API_KEY', statusArgs: ['login', 'status'] },
  authAdvice: "Run `codex login`, or check the provider's key in ~/.codex/config.toml.",
  maxPromptChars: 1_048_576,
  ownVariables: /^(?:OPENAI|CODEX)_/i,
  confinesShell: true,
  stopSignal: 'SIGTERM',
  check: ({ profile, images = [] }, config) =>
    images.map(checkImage).find(Boolean) ??
    checkProfile(profile, { ...process.env, ...agentSettings(config, 'codex').env }),
  launch: launchCodex,
  reader: codexReader,
  canResume: () => true,
};

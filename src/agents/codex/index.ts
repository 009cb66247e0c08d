import type { Adapter } from '../adapter';
import { checkImage } from '../paths';
import { launchCodex } from './launch';
import { codexReader } from './reader';
import { checkProfile } from './user-config';

export const codex: Adapter = {
  name: 'codex',
  cli: 'codex',
  installCommand: 'npm install -g @openai/codex',
  loginCommand: 'codex login',
  login: { variable: 'CODEX_API_KEY', statusArgs: ['login', 'status'] },
  authAdvice: "Run `codex login`, or check the provider's key in ~/.codex/config.toml.",
  maxPromptChars: 1_048_576,
  ownVariables: /^(?:OPENAI|CODEX)_/i,
  confinesShell: true,
  stopSignal: 'SIGTERM',
  settings: (config) => config.codex,
  check: ({ profile, images = [] }, config) =>
    images.map(checkImage).find(Boolean) ?? checkProfile(profile, { ...process.env, ...config.codex.env }),
  launch: launchCodex,
  reader: codexReader,
  canResume: () => true,
};

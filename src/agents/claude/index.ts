import type { Adapter } from '../adapter';
import { isFailure } from '../failure';
import { chooseBackend, launchClaude } from './launch';
import { claudeReader } from './reader';

export const coder: Adapter = {
  name: 'coder',
  cli: 'claude',
  installCommand: 'npm install -g @anthropic-ai/claude-code',
  loginCommand: 'claude auth login (for the lead; the coder uses its own token)',
  authAdvice: "Check the backend's api_token and base_url in ccg-mcp's config.toml.",
  // The CLI refuses more than 10 MB on stdin, and a character takes up to three bytes.
  maxPromptChars: 3_000_000,
  confinesShell: true,
  stopSignal: 'SIGTERM',
  settings: (config) => config.coder,
  check(request, config) {
    const backend = chooseBackend(request, config);
    return isFailure(backend) ? backend : undefined;
  },
  pricing(request, config) {
    const backend = chooseBackend(request, config);
    return isFailure(backend) ? undefined : backend;
  },
  launch: launchClaude,
  reader: claudeReader,
  canResume: () => true,
};

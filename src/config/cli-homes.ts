// Where the user's CLIs keep their own files. Setup, the adapters and the list of key files must agree on these.
import { homedir } from 'node:os';
import { join } from 'node:path';

export const claudeHome = (): string => process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude');

/** Holds Claude Code's MCP servers. By default it lies beside its home, not in it. */
export const claudeStateFile = (): string => join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json');

export const codexHome = (env: NodeJS.ProcessEnv): string => env.CODEX_HOME || join(homedir(), '.codex');

export const geminiHome = (env: NodeJS.ProcessEnv): string => join(env.GEMINI_CLI_HOME || homedir(), '.gemini');

export const opencodeHome = (): string => join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'opencode');

/** OpenCode reads both, and the first wins. */
export const opencodeConfigFiles = (): string[] =>
  ['opencode.jsonc', 'opencode.json'].map((name) => join(opencodeHome(), name));

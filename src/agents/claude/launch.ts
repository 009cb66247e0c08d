import { homedir } from 'node:os';
import { join } from 'node:path';
import { type Backend, findBackend, resolveBackend } from '../../config/backend';
import { configFile, stateDir } from '../../config/paths';
import type { Config } from '../../config/schema';
import { isSecretName } from '../../config/secrets';
import type { Environment } from '../../process/windows';
import { asPlainText, type Launch, type LaunchContext, type TurnRequest } from '../adapter';
import { type Failure, invalidInput, isFailure } from '../failure';

const READ_TOOLS = 'Read,Glob,Grep';
const EDIT_TOOLS = `${READ_TOOLS},Edit,Write`;

export function chooseBackend({ backend: name }: TurnRequest, config: Config): Backend | Failure {
  if (name && !findBackend(config, name)) {
    const known = Object.keys(config.backends).join(', ') || 'none';
    return invalidInput(`There is no [backends.${name}] in ${configFile()}. Use a configured backend (${known}).`);
  }
  const backend = resolveBackend(config, name);
  return 'error' in backend ? { kind: 'config_error', message: backend.error } : backend;
}

export function launchClaude(request: TurnRequest, context: LaunchContext): Launch | Failure {
  const backend = chooseBackend(request, context.config);
  if (isFailure(backend)) return backend;
  const model = request.model || backend.model;
  const settingsFile = join(context.scratchDir, 'settings.json');
  return {
    file: context.program.file,
    args: [
      ...context.program.args,
      ...['-p', '--output-format', 'stream-json', '--verbose', '--include-partial-messages', `--model=${model}`],
      // A project's settings could redirect the token, run hooks, or start this server again.
      ...['--setting-sources', '', '--strict-mcp-config', '--add-dir', request.cwd, '--settings', settingsFile],
      ...permissionFlags(request),
      ...(request.sessionId ? [`--resume=${request.sessionId}`] : []),
    ],
    env: environment(context.inherited, backend, model),
    input: asPlainText(request.prompt),
    files: { [settingsFile]: JSON.stringify(request.sandbox === 'workspace-write' && request.shell ? sandbox() : {}) },
  };
}

function permissionFlags({ sandbox, shell }: TurnRequest): string[] {
  if (sandbox === 'read-only') return ['--permission-mode', 'dontAsk', '--tools', READ_TOOLS];
  const edits = ['--permission-mode', 'acceptEdits', '--tools'];
  if (!shell) return [...edits, EDIT_TOOLS];
  // Allowing Edit or Write by name allows them on any path.
  const allowed = sandbox === 'workspace-write' ? 'Bash' : 'Read,Edit,Write,Bash';
  return [...edits, `${EDIT_TOOLS},Bash`, '--allowedTools', allowed];
}

function sandbox(): object {
  const { CLAUDE_CONFIG_DIR, CODEX_HOME, GEMINI_CLI_HOME } = process.env;
  const home = homedir();
  // Whatever a command prints goes to the backend, so the other keys must be unreadable.
  const denyRead = [
    configFile(),
    join(CLAUDE_CONFIG_DIR || join(home, '.claude'), '.credentials.json'),
    join(CLAUDE_CONFIG_DIR || join(home, '.claude'), 'settings.json'),
    join(CLAUDE_CONFIG_DIR || home, '.claude.json'),
    join(CODEX_HOME || join(home, '.codex'), 'auth.json'),
    join(GEMINI_CLI_HOME || home, '.gemini', 'oauth_creds.json'),
    join(GEMINI_CLI_HOME || home, '.gemini', '.env'),
  ];
  return {
    sandbox: {
      enabled: true,
      failIfUnavailable: true,
      allowUnsandboxedCommands: false,
      filesystem: { denyRead },
      credentials: { envVars: [{ name: 'ANTHROPIC_AUTH_TOKEN', mode: 'deny' }] },
    },
  };
}

function environment(inherited: Environment, backend: Backend, model: string): Environment {
  return {
    ...Object.fromEntries(Object.entries(inherited).filter(([name]) => !isSecretName(name))),
    // A home of its own keeps the user's login, memory and conversations out of the backend's reach.
    CLAUDE_CONFIG_DIR: join(stateDir(), 'claude'),
    ANTHROPIC_BASE_URL: backend.baseUrl,
    ANTHROPIC_AUTH_TOKEN: backend.token,
    ANTHROPIC_DEFAULT_OPUS_MODEL: model,
    ANTHROPIC_DEFAULT_SONNET_MODEL: model,
    ANTHROPIC_DEFAULT_HAIKU_MODEL: model,
    CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: '1',
    CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: '1',
    // Otherwise `@/any/path` in a prompt inlines that file.
    CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
    // Memory is written outside the project, and a background task brings a second result.
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
    CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: '1',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    // The default of ten takes three minutes to report a bad key.
    CLAUDE_CODE_MAX_RETRIES: '2',
    ...backend.env,
  };
}

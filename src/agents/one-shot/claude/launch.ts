import { join } from 'node:path';
import { type Failure, invalidInput, isFailure } from '../../../base/failure';
import { isSecretName } from '../../../base/redact';
import { type Backend, findBackend, resolveBackend } from '../../../config/backend';
import { keyFiles } from '../../../config/key-files';
import { configFile, holds, stateDir } from '../../../config/paths';
import type { Config } from '../../../config/schema';
import type { Environment } from '../../../process/windows';
import type { Invocation, Launch, LaunchContext } from '../adapter';
import { escapingInstructions } from '../instructions';
import { asPlainText } from '../translate';
import { denyRule } from './deny-rule';

const READ_TOOLS = 'Read,Glob,Grep';
const EDIT_TOOLS = `${READ_TOOLS},Edit,Write`;

export function chooseBackend(name: string | undefined, config: Config): Backend | Failure {
  if (name && !findBackend(config, name)) {
    const known = Object.keys(config.backends).join(', ') || 'none';
    return invalidInput(`There is no [backends.${name}] in ${configFile()}. Use a configured backend (${known}).`);
  }
  const backend = resolveBackend(config, name);
  return 'error' in backend ? { kind: 'config_error', message: backend.error } : backend;
}

export function launchClaude(request: Invocation, context: LaunchContext): Launch | Failure {
  const backend = chooseBackend(request.backend, context.config);
  if (isFailure(backend)) return backend;
  const model = request.model || backend.model;
  const settingsFile = join(context.scratchDir, 'settings.json');
  const keys = keyFiles(context.config);
  const warnings = instructionWarnings(request.cwd, keys);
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
    env: {
      ...environment(context.inherited, backend, model),
      CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: warnings.length > 0 ? '0' : '1',
    },
    input: asPlainText(request.prompt),
    files: { [settingsFile]: JSON.stringify(settings(request, keys)) },
    warnings,
  };
}

/** Reasons to leave the project's instructions out. claude 2.1 lets them import any file in `cwd`, even a denied one. */
function instructionWarnings(cwd: string, keys: string[]): string[] {
  if (keys.some((key) => holds(cwd, key))) return ['cd holds key files, so CLAUDE.md is not sent. Pass a narrower cd.'];
  return escapingInstructions(cwd, ['CLAUDE.md', '.claude/CLAUDE.md']);
}

function permissionFlags({ sandbox, shell }: Invocation): string[] {
  if (sandbox === 'read-only') return ['--permission-mode', 'dontAsk', '--tools', READ_TOOLS];
  const edits = ['--permission-mode', 'acceptEdits', '--tools'];
  if (!shell) return [...edits, EDIT_TOOLS];
  // Allowing Edit or Write by name allows them on any path.
  const allowed = sandbox === 'workspace-write' ? 'Bash' : 'Read,Edit,Write,Bash';
  return [...edits, `${EDIT_TOOLS},Bash`, '--allowedTools', allowed];
}

function settings({ sandbox, shell }: Invocation, keys: string[]): object {
  if (sandbox === 'danger-full-access') return {};
  const permissions = { deny: keys.map((path) => denyRule(path)) };
  if (sandbox === 'read-only' || !shell) return { permissions };
  return {
    permissions,
    sandbox: {
      enabled: true,
      failIfUnavailable: true,
      allowUnsandboxedCommands: false,
      filesystem: { denyRead: keys },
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

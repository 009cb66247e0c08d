import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { type Failure, invalidInput, isFailure } from '../../../base/failure';
import { isSecretName } from '../../../base/redact';
import { type Backend, findBackend, resolveBackend } from '../../../config/backend';
import { keyFiles } from '../../../config/key-files';
import { configFile, holds, stateDir } from '../../../config/paths';
import { figuresOf } from '../../../config/presets';
import { sharedGitDirs } from '../../../config/project';
import type { Config } from '../../../config/schema';
import { shellExports } from '../../../process/shell-text';
import type { Environment } from '../../../process/windows';
import type { Invocation, Launch, LaunchContext } from '../adapter';
import { missingConventions } from '../conventions';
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
  const { scratchDir, surroundings, tempDir } = context;
  const [settingsFile = '', rulesFile = '', shellFile = ''] = ['settings.json', 'rules.md', 'shell.sh'].map((name) =>
    join(scratchDir, name),
  );
  const keys = keyFiles(context.config);
  const rules = projectRules(request.cwd, keys);
  const env = environment(context.inherited, backend, model);
  return {
    file: context.program.file,
    args: [
      ...context.program.args,
      ...['-p', '--output-format', 'stream-json', '--verbose', '--include-partial-messages', `--model=${model}`],
      // A project's settings could redirect the token, run hooks, or start this server again.
      ...['--setting-sources', '', '--strict-mcp-config', '--add-dir', request.cwd, '--settings', settingsFile],
      ...permissionFlags(request),
      ...(rules.text ? ['--append-system-prompt-file', rulesFile] : []),
      ...(request.sessionId ? [`--resume=${request.sessionId}`] : []),
    ],
    env: {
      ...env,
      CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: rules.loadsItsOwn ? '1' : '0',
      CLAUDE_CODE_TMPDIR: tempDir,
      CLAUDE_ENV_FILE: shellFile,
    },
    input: asPlainText(request.prompt),
    files: {
      [settingsFile]: JSON.stringify(settings(request, keys, context)),
      [rulesFile]: rules.text,
      [shellFile]: shellExports(surroundings.variables(env)),
    },
    warnings: rules.warnings,
  };
}

/** claude 2.1 loads the `CLAUDE.md` in `cwd` alone, and lets it import any file there, even a denied one. */
function projectRules(cwd: string, keys: string[]): { text: string; warnings: string[]; loadsItsOwn: boolean } {
  if (keys.some((key) => holds(cwd, key))) {
    return {
      text: '',
      warnings: ['cd holds key files, so CLAUDE.md is not sent. Pass a narrower cd.'],
      loadsItsOwn: false,
    };
  }
  const names = ['CLAUDE.md', '.claude/CLAUDE.md'];
  const loadsItsOwn = escapingInstructions(cwd, names).length === 0;
  const files = loadsItsOwn ? names.map((name) => join(cwd, name)) : [];
  return { ...missingConventions(cwd, { files, importsFrom: cwd }), loadsItsOwn };
}

const hasShell = ({ sandbox, shell, runsTests = false }: Invocation): boolean =>
  shell && (sandbox !== 'read-only' || runsTests);

function permissionFlags(request: Invocation): string[] {
  const { sandbox, shell } = request;
  if (sandbox === 'read-only') {
    const tools = hasShell(request) ? [`${READ_TOOLS},Bash`, '--allowedTools', 'Bash'] : [READ_TOOLS];
    return ['--permission-mode', 'dontAsk', '--tools', ...tools];
  }
  const edits = ['--permission-mode', 'acceptEdits', '--tools'];
  if (!shell) return [...edits, EDIT_TOOLS];
  // Allowing Edit or Write by name allows them on any path.
  const allowed = sandbox === 'workspace-write' ? 'Bash' : 'Read,Edit,Write,Bash';
  return [...edits, `${EDIT_TOOLS},Bash`, '--allowedTools', allowed];
}

function settings(request: Invocation, keys: string[], context: LaunchContext): object {
  const { write, domains, sockets } = context.surroundings;
  const { sandbox, cwd } = request;
  if (sandbox === 'danger-full-access') return {};
  const permissions = { deny: keys.map((path) => denyRule(path)) };
  if (!hasShell(request)) return { permissions };
  return {
    permissions,
    sandbox: {
      enabled: true,
      failIfUnavailable: true,
      allowUnsandboxedCommands: false,
      filesystem: {
        ...(sandbox === 'read-only' ? readersView(cwd, keys, context) : { denyRead: keys }),
        allowWrite: write,
        denyWrite: sandbox === 'read-only' ? [cwd, ...sharedGitDirs(cwd)] : [],
      },
      network: { allowedDomains: domains, allowAllUnixSockets: sockets, allowLocalBinding: true },
      credentials: { envVars: [{ name: 'ANTHROPIC_AUTH_TOKEN', mode: 'deny' }] },
    },
  };
}

/** What a shell prints goes to the backend, so a reader's sees nothing of the home folder that it does not need. */
function readersView(cwd: string, keys: string[], { program, scratchDir, surroundings }: LaunchContext): object {
  // Each command starts through the CLI's own program, and loads its snapshot of the shell.
  const own = [realpathSync.native(program.file), join(coderHome(), 'shell-snapshots'), scratchDir];
  return {
    denyRead: [homedir(), ...keys],
    allowRead: [cwd, ...own, ...surroundings.write, ...(surroundings.read ?? [])],
  };
}

const coderHome = (): string => join(stateDir(), 'claude');

function environment(inherited: Environment, backend: Backend, model: string): Environment {
  // claude takes a model that it does not know to have a million, and would compact too late.
  const contextTokens =
    (model === backend.model && backend.contextTokens) || figuresOf(backend.baseUrl, model).contextTokens;
  return {
    ...Object.fromEntries(Object.entries(inherited).filter(([name]) => !isSecretName(name))),
    // A home of its own keeps the user's login, memory and conversations out of the backend's reach.
    CLAUDE_CONFIG_DIR: coderHome(),
    // It adds `/v1/messages` itself.
    ANTHROPIC_BASE_URL: backend.baseUrl.replace(/\/v1(?:\/messages)?\/*$/, ''),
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
    ...(contextTokens && { CLAUDE_CODE_MAX_CONTEXT_TOKENS: String(contextTokens) }),
    ...backend.env,
  };
}

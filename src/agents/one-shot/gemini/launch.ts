import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import type { Environment } from '../../../process/windows';
import type { Invocation, Launch, LaunchContext } from '../adapter';
import { missingConventions } from '../conventions';
import { foldersDownTo, linkBoundary } from '../instructions';
import { asPlainText } from '../translate';
import { guardEnvFiles } from './env-files';
import { preloadScript } from './preload';
import { readSettings } from './user-settings';

export const READ_TOOLS = [
  'read_file',
  'read_many_files',
  'list_directory',
  'glob',
  'grep_search',
  'google_web_search',
  'update_topic',
];
const HEADLESS = ['--output-format', 'stream-json'];
const EDIT_TOOLS = ['write_file', 'replace'];

const SYSTEM_DIRS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/GeminiCli',
  win32: 'C:\\ProgramData\\gemini-cli',
};

/** Where an administrator's settings and policies are. */
export const SYSTEM_DIR = SYSTEM_DIRS[process.platform] ?? '/etc/gemini-cli';

/** No server has this name, so none starts. Servers are unconfined, and one of them may be this one. */
export const WITHOUT_PROJECT_CODE = [
  '--skip-trust',
  '--allowed-mcp-server-names',
  'ccg-no-servers',
  '--extensions',
  'none',
];

export const usualModel = (env: Environment): string => env.GEMINI_MODEL || readSettings(env).model?.name || 'pro';

export const quietVariables = (env: Environment, preloadFile: string): Environment => ({
  // Settings are read before --skip-trust applies, so a project's hooks stay off even in a trusted folder.
  GEMINI_CLI_TRUST_WORKSPACE: 'false',
  GEMINI_CLI_NO_RELAUNCH: '1',
  // In a terminal of its own, a command could wait for input for ever.
  GEMINI_PTY_INFO: 'child_process',
  NO_BROWSER: 'true',
  NO_COLOR: '1',
  NODE_OPTIONS: `${env.NODE_OPTIONS ?? ''} --require ${JSON.stringify(preloadFile)}`.trim(),
});

export function launchGemini(request: Invocation, context: LaunchContext, transport = HEADLESS): Launch {
  const { settings, program, inherited, scratchDir, surroundings } = context;
  const { env, warnings } = guardEnvFiles(request.cwd, { ...inherited, ...settings.env });
  const policyFile = join(scratchDir, 'policy.toml');
  const preloadFile = join(scratchDir, 'preload.cjs');
  const { mode, rule } = permissions(request);
  const rules = missingConventions(request.cwd, {
    files: ownRules(request.cwd, env),
    importsFrom: linkBoundary(request.cwd),
  });
  return {
    file: program.file,
    args: [
      ...program.args,
      ...transport,
      ...['--approval-mode', mode, '--admin-policy', policyFile],
      ...(hasSystemPolicy() ? ['--policy', policyFile] : []),
      ...WITHOUT_PROJECT_CODE,
      `--model=${request.model || settings.model || usualModel(env)}`,
      ...(request.sessionId ? [`--resume=${request.sessionId}`] : []),
    ],
    env: {
      ...env,
      // Its shell is unconfined, so there is no sandbox for these to lead out of.
      ...(mode === 'yolo' && surroundings.variables(env)),
      ...quietVariables(env, preloadFile),
      // Each API error leaves a world-readable report, with the prompt, in the temp folder.
      TMPDIR: scratchDir,
    },
    input: asPlainText(request.sessionId ? request.prompt : rules.text + request.prompt),
    files: {
      [policyFile]: stringify({ rule }),
      [preloadFile]: preloadScript(linkBoundary(request.cwd), env.NODE_OPTIONS),
    },
    warnings: [...warnings, ...rules.warnings],
  };
}

function ownRules(cwd: string, env: Environment): string[] {
  const names = ['GEMINI.md', ...[readSettings(env).context?.fileName ?? []].flat()];
  return foldersDownTo(cwd).flatMap((folder) => names.map((name) => join(folder, name)));
}

/** No approval mode holds by itself: the model can leave plan mode into yolo, and the user's settings allow tools. */
function permissions({ sandbox, shell }: Invocation): { mode: string; rule: object[] } {
  if (sandbox !== 'read-only' && shell) {
    return {
      mode: 'yolo',
      rule: [{ toolName: ['enter_plan_mode', 'exit_plan_mode'], decision: 'deny', priority: 900 }],
    };
  }
  const toolName = [...READ_TOOLS, ...(sandbox === 'read-only' ? [] : EDIT_TOOLS)];
  return {
    mode: sandbox === 'read-only' ? 'default' : 'auto_edit',
    rule: [
      { toolName: '*', decision: 'deny', priority: 900 },
      { toolName, decision: 'allow', priority: 910 },
    ],
  };
}

/** With a system policy in place, the CLI ignores --admin-policy. */
function hasSystemPolicy(): boolean {
  const folder = join(SYSTEM_DIR, 'policies');
  return existsSync(folder) && readdirSync(folder).some((name) => name.endsWith('.toml'));
}

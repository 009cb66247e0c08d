import { existsSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, extname, join } from 'node:path';
import type { Command, Environment } from '../../../process/windows';
import type { Invocation, Launch, LaunchContext } from '../adapter';
import { missingConventions } from '../conventions';
import { confinement, confinementWarnings, safeMounts } from './confinement';
import { inlineToml } from './inline-toml';
import { LOG_FILTER } from './log';
import { disableMcpServers, readUserConfig } from './user-config';

export function launchCodex(request: Invocation, context: LaunchContext): Launch {
  const { settings, program, inherited, scratchDir, surroundings } = context;
  const env = { ...inherited, ...settings.env };
  const userConfig = readUserConfig(request, env);
  const model = request.model || settings.model;
  // The CLI splits an image's path at commas.
  const images = (request.images ?? []).map((path, index) => ({
    path,
    passed: path.includes(',') ? join(scratchDir, `image-${index}${extname(path).replaceAll(',', '')}`) : path,
  }));
  const overrides = [
    // Any other policy lets an automatic reviewer approve a write under read-only.
    'approval_policy="never"',
    'features.unbounded_connection_retries=false',
    // Servers run outside the sandbox, and one of them may be this server.
    ...disableMcpServers(userConfig),
    'features.plugins=false',
    'features.apps=false',
    // We send the rules. Once a file is denied, codex 0.177 would start a sandbox to read them, and give up without one.
    'project_doc_max_bytes=0',
  ];
  const confined = request.sandbox !== 'danger-full-access';
  overrides.push(
    ...(confined ? confinement(request, context, userConfig) : []),
    ...shellVariables(surroundings.variables(env), env),
  );

  const rules = missingConventions(request.cwd, { files: [] }, ['AGENTS.override.md', ...userConfig.fallbackRules]);
  const { file, args } = skipLauncher(program);
  const mounts = safeMounts(request, context);
  return {
    file,
    args: [
      ...args,
      ...['exec', '--json', '--cd', request.cwd],
      ...overrides.flatMap((override) => ['-c', override]),
      // A command that the user once chose to "always allow" runs outside the sandbox.
      ...(confined ? ['--ignore-rules'] : ['--sandbox', request.sandbox]),
      ...(request.requireGit ? [] : ['--skip-git-repo-check']),
      ...(model ? [`--model=${model}`] : []),
      ...(request.profile ? [`--profile=${request.profile}`] : []),
      ...images.map(({ passed }) => `--image=${passed}`),
      ...(request.sessionId ? ['resume', request.sessionId] : []),
      '-',
    ],
    env: { ...env, ...mounts.env, RUST_LOG: `${env.RUST_LOG || 'error'},${LOG_FILTER}`, NO_COLOR: '1' },
    input: request.sessionId ? request.prompt : rules.text + request.prompt,
    warnings: [...rules.warnings, ...confinementWarnings(request, userConfig)],
    folders: mounts.folders,
    files: Object.fromEntries(
      images.filter(({ path, passed }) => path !== passed).map(({ path, passed }) => [passed, { copyOf: path }]),
    ),
  };
}

function shellVariables(variables: Record<string, string>, { VIRTUAL_ENV, PATH = '' }: Environment): string[] {
  // Its login shell would set PATH anew, and so leave an active venv.
  const all = VIRTUAL_ENV ? { PATH, ...variables } : variables;
  return Object.keys(all).length > 0 ? [`shell_environment_policy.set=${inlineToml(all)}`] : [];
}

/** The npm package's script only starts a native binary, and costs a Node start-up to do it. */
function skipLauncher(program: Command): Command {
  const [script] = program.args;
  if (!script || !/@openai[/\\]codex[/\\]bin[/\\]codex\.js$/.test(script)) return program;
  try {
    const manifest = createRequire(script).resolve(`@openai/codex-${process.platform}-${process.arch}/package.json`);
    const vendor = join(dirname(manifest), 'vendor');
    const name = process.platform === 'win32' ? 'codex.exe' : 'codex';
    const file = readdirSync(vendor)
      .map((target) => join(vendor, target, 'bin', name))
      .find(existsSync);
    return file ? { file, args: [] } : program;
  } catch {
    return program; // Another layout: the launcher knows its own.
  }
}

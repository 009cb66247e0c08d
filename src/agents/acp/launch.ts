import { join } from 'node:path';
import { type Failure, isFailure } from '../../base/failure';
import { isSecretName } from '../../base/redact';
import { keyFiles } from '../../config/key-files';
import { configFile } from '../../config/paths';
import type { AcpSettings, Config } from '../../config/schema';
import { findProgram, locate } from '../../process/locate';
import { shellExports } from '../../process/shell-text';
import type { Command, Environment } from '../../process/windows';
import { BARE_SURROUNDINGS, type SessionOptions } from '../agent';
import { hostFreeEnvironment } from '../environment';
import { missingConventions } from '../one-shot/conventions';
import { confine } from './confinement';
import type { Profile } from './profile';
import type { AcpLaunch, ProcessFolders } from './program';

/** An entry of `[agents]`. */
export interface AcpEntry {
  name: string;
  settings: AcpSettings;
  profile?: Profile;
  config: Config;
}

export function locateAgent({ name, settings }: AcpEntry): Command | Failure {
  const [program, ...args] = settings.command;
  const env = { ...process.env, ...settings.env };
  const found = locate(program, env);
  if (!found) {
    return {
      kind: 'command_not_found',
      message: `${program} was not found, or cannot be run.`,
      suggestion: `Install it, or give its full path under [agents.${name}] in ${configFile()}.`,
    };
  }
  // It may need a newer Node than the one that runs us.
  const file = found.file === process.execPath ? (findProgram('node', env) ?? found.file) : found.file;
  return { file, args: [...found.args, ...args] };
}

export function planLaunch(
  entry: AcpEntry,
  options: SessionOptions,
  { scratchDir, tempDir }: ProcessFolders,
): AcpLaunch | Failure {
  const { settings, profile, config } = entry;
  const { cwd, sandbox, surroundings = BARE_SURROUNDINGS } = options;
  const program = locateAgent(entry);
  if (isFailure(program)) return program;
  const model = options.model || settings.model;
  const given = { ...inheritedBy(entry), ...settings.env };
  const {
    args = [],
    files,
    warnings = [],
    takesModel,
    ...own
  } = profile?.launch?.({ cwd, env: given, scratchDir, model }) ?? {};
  const env = { ...given, ...own.env, TMPDIR: tempDir };
  const command = { file: program.file, args: [...program.args, ...args] };
  const rules = missingConventions(cwd, { files: [] });
  const launch = {
    env,
    files,
    warnings: [...warnings, ...rules.warnings],
    preamble: rules.text,
    // The sandbox decides what is allowed. Most agents end their turn at a refusal.
    permission: 'allow_once' as const,
    sessionModel: takesModel ? undefined : model,
  };
  if (sandbox === 'danger-full-access')
    return { ...launch, ...command, env: { ...env, ...surroundings.variables(env) } };

  // These can name a worker's files, so they are set only inside the sandbox.
  const variablesFile = join(scratchDir, 'variables.sh');
  const inside = { file: '/bin/sh', args: ['-c', '. "$0" && exec "$@"', variablesFile, command.file, ...command.args] };
  const confined = confine(inside, {
    cwd,
    canWrite: sandbox === 'workspace-write',
    own: profile?.folders(env) ?? { state: [], settings: [] },
    ownExtra: settings.write,
    write: [tempDir, ...surroundings.write],
    keys: keyFiles(config),
    sockets: surroundings.sockets,
    scratchDir,
  });
  return { ...launch, ...confined, files: { ...files, [variablesFile]: shellExports(surroundings.variables(env)) } };
}

/** Its shell sees all that it has, so it gets no key but its own. */
function inheritedBy({ profile, config }: AcpEntry): Environment {
  const hostFree = hostFreeEnvironment(config);
  const kept = Object.entries(process.env).filter(
    ([name]) => profile?.ownVariables.test(name) || (name in hostFree && !isSecretName(name)),
  );
  return Object.fromEntries(kept);
}

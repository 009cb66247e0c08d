// Runs the user's own commands: `verify` and the setup.

import { join } from 'node:path';
import { hostFreeEnvironment } from '../agents/environment';
import { type Failure, invalidInput } from '../base/failure';
import { watchDenials } from '../base/sandbox-advice';
import { keyFiles } from '../config/key-files';
import type { Config } from '../config/schema';
import { runConfined } from '../workspace/confine';
import { type CommandRun, runShellCommand } from '../workspace/shell';
import type { StepContext } from './steps/context';
import { type Place, surroundingsOf } from './surroundings';

/** What a command needs of a step. `init` has no run, and brings its own. */
export type CommandScope = Omit<StepContext, 'run' | 'commit' | 'hooksFor'>;

/** These run as the user, so under a ceiling each must be one that the user has listed. */
export function refuseCommand(
  what: 'verify' | 'setup',
  command: string | undefined,
  { limits }: Config,
): Failure | undefined {
  if (!command || limits.max_sandbox === 'danger-full-access' || limits.verify_commands.includes(command.trim())) {
    return undefined;
  }
  const allowed = limits.verify_commands.map((known) => `\`${known}\``).join(', ') || 'none is listed';
  return invalidInput(`Under the user's max_sandbox, ${what} must be one of [limits] verify_commands: ${allowed}.`);
}

export async function runCommand(scope: CommandScope, command: string, place: Place): Promise<CommandRun> {
  const { config, project } = scope;
  const isConfined = project.sandbox.verify;
  const env = hostFreeEnvironment(config);
  const { variables, write, domains, sockets } = surroundingsOf(project, place, isConfined ? 'checks' : undefined);
  const { cwd, folder } = place;
  if (!isConfined) return runShellCommand(command, { ...scope, cwd, env: { ...env, ...variables(env) } });

  const root = folder?.path ?? project.root;
  const confinement = {
    write: [root, ...write],
    readOnly: [join(root, '.git')],
    hidden: keyFiles(config),
    domains,
    sockets,
  };
  const run = await runConfined(command, variables(env), confinement, { ...scope, cwd, env });
  scope.warn(watchDenials()(run.output));
  return run;
}

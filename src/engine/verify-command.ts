import { hostFreeEnvironment } from '../agents/environment';
import { type Failure, invalidInput, throwIf } from '../base/failure';
import { limitToMs, withTimeLimit } from '../base/timers';
import type { VerifyResult } from '../board/evidence';
import type { Config } from '../config/schema';
import { runShellCommand } from '../workspace/shell';
import type { StepContext } from './steps/context';

/** `verify` runs as the user, outside any sandbox, so under a ceiling it must be one that the user has listed. */
export function refuseVerify(command: string | undefined, { limits }: Config): Failure | undefined {
  if (!command || limits.max_sandbox === 'danger-full-access' || limits.verify_commands.includes(command.trim())) {
    return undefined;
  }
  const allowed = limits.verify_commands.map((known) => `\`${known}\``).join(', ') || 'none is listed';
  return invalidInput(`Under the user's max_sandbox, verify must be one of [limits] verify_commands: ${allowed}.`);
}

/** A team's `verify` that hangs fails, so the worker hears of it, instead of using up the run's hours. */
export async function runVerify(
  context: StepContext,
  command: string,
  cwd: string,
  rounds: number,
): Promise<VerifyResult> {
  const { config, call } = context;
  throwIf(refuseVerify(command, config));
  context.onActivity(`Verifying: ${context.redact(command).slice(0, 100)}`);
  const limitS = call ? 0 : config.team.verify_timeout;
  return withTimeLimit(limitToMs(limitS), context.signal, async (signal) => {
    const { exitCode, output } = await runShellCommand(command, {
      ...context,
      signal,
      cwd,
      env: hostFreeEnvironment(config),
    });
    const passed = exitCode === 0;
    const ranOut = exitCode === undefined && signal.aborted && !context.signal.aborted;
    const notice = ranOut ? `\n[stopped after ${limitS} s, the verify_timeout under [team] in config.toml]` : '';
    return { passed, exit_code: exitCode ?? null, rounds, output: passed ? undefined : output + notice };
  });
}

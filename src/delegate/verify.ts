import { hostFreeEnvironment } from '../agents/environment';
import type { TurnContext } from '../agents/request';
import { type Failure, invalidInput } from '../base/failure';
import type { VerifyResult } from '../board/evidence';
import type { Config } from '../config/schema';
import { runShellCommand } from '../workspace/verify';

/** `verify` runs as the user, outside any sandbox, so under a ceiling it must be one that the user has listed. */
export function checkVerify(command: string | undefined, { limits }: Config): Failure | undefined {
  if (!command || limits.max_sandbox === 'danger-full-access' || limits.verify_commands.includes(command.trim())) {
    return undefined;
  }
  const allowed = limits.verify_commands.map((known) => `\`${known}\``).join(', ') || 'none is listed';
  return invalidInput(`Under the user's max_sandbox, verify must be one of [limits] verify_commands: ${allowed}.`);
}

export async function runVerify(
  command: string,
  cwd: string,
  rounds: number,
  context: TurnContext,
): Promise<VerifyResult> {
  context.onActivity(`Verifying: ${context.redact(command).slice(0, 100)}`);
  const { exitCode, output } = await runShellCommand(command, {
    ...context,
    cwd,
    env: hostFreeEnvironment(context.config),
  });
  const passed = exitCode === 0;
  return { passed, exit_code: exitCode ?? null, rounds, output: passed ? undefined : output };
}

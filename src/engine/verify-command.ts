import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import { hostFreeEnvironment } from '../agents/environment';
import { type Failure, invalidInput, throwIf } from '../base/failure';
import { limitToMs, withTimeLimit } from '../base/timers';
import type { BoardEvent } from '../board/events';
import type { VerifyResult } from '../board/evidence';
import type { Run } from '../board/run';
import { holds } from '../config/paths';
import { projectRoot } from '../config/project';
import type { Config } from '../config/schema';
import type { BytePath } from '../workspace/git';
import { pin } from '../workspace/repo';
import { runShellCommand } from '../workspace/shell';
import { diffTrees, pathsOf } from '../workspace/trees';
import { usersWorkspace } from './measure/users-tree';
import type { StepContext } from './steps/context';
import { warningEvents } from './steps/context';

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

/**
 * Runs a `verify` in the user's tree, and says which tree the result holds for. Files that appear meanwhile are taken
 * for its own output. One that is `rewritten` may be the user's edit, so then it holds for the tree that it began on.
 */
export async function verifyInUsersTree(
  run: Run,
  runIt: () => Promise<VerifyResult>,
): Promise<{ result: VerifyResult; tree: string; rewritten: BytePath[] }> {
  const { repo, git, snapshot } = await usersWorkspace(run.spec.cwd);
  const before = (await snapshot()).tree;
  const result = await runIt();
  const after = (await snapshot()).tree;
  const rewritten = pathsOf((await diffTrees(git, before, after)).filter(({ status }) => status !== 'added'));
  const tree = rewritten.length > 0 ? before : after;
  await pin(repo, run.id, { verified: tree });
  return { result, tree, rewritten };
}

/** A command that names the user's checkout may be testing that, and not the work. */
export function checkoutWarnings(run: Run, commands: string[]): BoardEvent[] {
  const root = projectRoot(run.spec.cwd);
  const fromHome = holds(homedir(), root) ? ['~', '$HOME'].map((home) => join(home, relative(homedir(), root))) : [];
  const names = (command: string, path: string): boolean =>
    command
      .split(path)
      .slice(1)
      .some((rest) => !/^[\w.-]/.test(rest));
  const isNamed = commands.some((command) => [root, ...fromHome].some((path) => names(command, path)));
  const text = `verify names your own checkout, ${root}, so its result may say nothing of the work. Use relative paths.`;
  return warningEvents(isNamed ? [text] : []);
}

import { join } from 'node:path';
import { FailureError, throwIf } from '../base/failure';
import { shortenFromStart } from '../base/text';
import { limitToMs, withTimeLimit } from '../base/timers';
import type { VerifyResult } from '../board/evidence';
import type { Run } from '../board/run';
import { projectDir, projectRoot } from '../config/project';
import type { BytePath } from '../workspace/git';
import type { TaskFolder } from '../workspace/isolated/folder';
import { withoutClash } from '../workspace/overlap';
import { pin } from '../workspace/repo';
import type { CommandRun } from '../workspace/shell';
import { diffTrees, pathsOf } from '../workspace/trees';
import type { CommandScope } from './command';
import { refuseCommand, runCommand } from './command';
import { usersWorkspace } from './measure/users-tree';
import type { Place } from './surroundings';

const PASSED_OUTPUT_CHARS = 300;
const PORT_TAKEN = /EADDRINUSE|address already in use/i;
const SHELL_SPECIAL = /[\s'"$&;()<>|*?`]/g;

/** Runs a `verify` on the files in `place`, whichever it names, and never against another check for a port. */
export async function runVerify(scope: CommandScope, command: string, place: Place, rounds = 0): Promise<VerifyResult> {
  const { config, project, signal } = scope;
  throwIf(refuseCommand('verify', command, config));
  scope.onActivity(`Verifying: ${scope.redact(command).slice(0, 100)}`);
  const local = place.folder ? relocateCommand(command, place.folder) : command;
  // After a pass, a taken port means that it may have talked to the other check's server.
  const isSuspect = ({ exitCode, output }: CommandRun): boolean => Boolean(exitCode) || PORT_TAKEN.test(output);
  const checksDir = join(projectDir(project.root), 'locks', 'checks');
  const { exitCode, output } = await withoutClash(checksDir, signal, () => runInTime(scope, local, place), isSuspect);
  const passed = exitCode === 0;
  const shown = passed ? shortenFromStart(output, PASSED_OUTPUT_CHARS) || undefined : output;
  return { passed, exit_code: exitCode ?? null, rounds, output: shown };
}

/** A team's `verify` that hangs fails, so the worker hears of it, instead of using up the run's hours. */
function runInTime(scope: CommandScope, command: string, place: Place): Promise<CommandRun> {
  const limitS = scope.call ? 0 : scope.config.team.verify_timeout;
  return withTimeLimit(limitToMs(limitS), scope.signal, async (signal) => {
    const { exitCode, output } = await runCommand({ ...scope, signal }, command, place);
    const ranOut = exitCode === undefined && signal.aborted && !scope.signal.aborted;
    const notice = ranOut ? `\n[stopped after ${limitS} s, the verify_timeout under [team] in config.toml]` : '';
    return { exitCode, output: output + notice };
  });
}

function relocateCommand(command: string, folder: TaskFolder): string {
  const local = folder.relocation().text(command);
  const isSafe = (folder.path.match(SHELL_SPECIAL) ?? []).every((special) => folder.repo.root.includes(special));
  if (local === command || isSafe) return local;
  throw new FailureError(
    `verify names your own checkout, ${folder.repo.root}, so it would not check the work. Use relative paths.`,
  );
}

/** The project's own `verify` is written for its root. */
export function placeForVerify({ spec }: Run, command: string, place: Place): Place {
  return command === spec.projectVerify ? { ...place, cwd: place.folder?.path ?? projectRoot(spec.cwd) } : place;
}

/**
 * Runs a `verify` in the user's tree, and says which tree the result holds for. Files that appear meanwhile are taken
 * for its own output. One that is `rewritten` may be the user's edit, so then it holds for the tree that it began on.
 */
export async function verifyInUsersTree<Found extends { result: VerifyResult }>(
  run: Run,
  runIt: () => Promise<Found>,
): Promise<Found & { tree: string; rewritten: BytePath[] }> {
  const { repo, git, snapshot } = await usersWorkspace(run.spec.cwd);
  const before = (await snapshot()).tree;
  const found = await runIt();
  const after = (await snapshot()).tree;
  const rewritten = pathsOf((await diffTrees(git, before, after)).filter(({ status }) => status !== 'added'));
  const tree = rewritten.length > 0 ? before : after;
  await pin(repo, run.id, { verified: tree });
  return { ...found, tree, rewritten };
}

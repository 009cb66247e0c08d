import { tasksOf } from '../../board/run';
import { combinedVerifies } from '../../workflows/execute';
import { showPaths } from '../../workspace/git';
import { diagnose, type FailedVerify } from '../baseline';
import { cwdIn } from '../places';
import type { Place } from '../surroundings';
import { inTrialFolder } from '../trial-folder';
import { placeForVerify, runVerify, verifyInUsersTree } from '../verify-command';
import type { RunStep, StepContext } from './context';

/** The last command that ran: the one that failed, if any did. */
type Found = Pick<FailedVerify, 'command' | 'result' | 'root'>;

/** Tasks that each pass can still fail together, or with what the user has changed since. */
export const verifyAll: RunStep = async (context) => {
  const { run, signal } = context;
  const found = await (run.spec.isolated ? verifyTree(context, run.integration?.head ?? '') : inPlace(context));
  const { integration } = run;
  const span = integration ? { before: integration.base, after: integration.head } : tasksOf(run, 'work')[0]?.span;
  const { result } = found.result.passed ? found : await diagnose(context, { ...found, span, name: 'combined' });
  signal.throwIfAborted();
  return { facts: [{ type: 'verified', actor: 'system', result }] };
};

async function runAll(context: StepContext, place: Place): Promise<Found> {
  const { run, project } = context;
  const root = place.folder?.path ?? project.root;
  let found: Found = { command: '', root, result: { passed: true, exit_code: 0, rounds: 0 } };
  for (const command of combinedVerifies(run)) {
    if (!found.result.passed) break;
    found = { command, root, result: await runVerify(context, command, placeForVerify(run, command, place)) };
  }
  return found;
}

export function verifyTree(context: StepContext, tree: string): Promise<Found> {
  const { run } = context;
  const trial = { tree, name: 'combined', commands: combinedVerifies(run) };
  return inTrialFolder(context, trial, (folder) => runAll(context, { cwd: cwdIn(folder.path, run), folder }));
}

/** Where files were rewritten meanwhile it runs once more, which is enough for a formatter or one save. */
async function inPlace(context: StepContext): Promise<Found> {
  const { run } = context;
  const runIt = (): Promise<Found> => runAll(context, { cwd: run.spec.cwd });
  if (!run.approval?.tree) return runIt();
  let found = await verifyInUsersTree(run, runIt);
  if (found.result.passed && found.rewritten.length > 0) found = await verifyInUsersTree(run, runIt);
  if (found.result.passed && found.rewritten.length > 0) {
    context.warn([
      `These changed while verify ran, so its result may not hold for them: ${showPaths(found.rewritten)}.`,
    ]);
  }
  return found;
}

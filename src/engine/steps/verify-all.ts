import { join } from 'node:path';
import type { BoardEvent } from '../../board/events';
import type { VerifyResult } from '../../board/evidence';
import { combinedVerifies } from '../../workflows/execute';
import { showPaths } from '../../workspace/git';
import { TaskFolder } from '../../workspace/isolated/folder';
import { requireRepo } from '../../workspace/repo';
import { cwdIn, prepareFolder, worktreesDir } from '../places';
import { checkoutWarnings, runVerify, verifyInUsersTree } from '../verify-command';
import { type RunStep, type StepContext, warningEvents } from './context';

/** Tasks that each pass can still fail together, or with what the user has changed since. */
export const verifyAll: RunStep = async (context) => {
  const { run, signal } = context;
  const { result, warnings } = await (run.spec.isolated ? inFreshFolder(context) : inPlace(context));
  signal.throwIfAborted();
  return { facts: [{ type: 'verified', actor: 'system', result }, ...warnings] };
};

interface Found {
  result: VerifyResult;
  warnings: BoardEvent[];
}

async function runAll(context: StepContext, cwd: string): Promise<VerifyResult> {
  let result: VerifyResult = { passed: true, exit_code: 0, rounds: 0 };
  for (const command of combinedVerifies(context.run)) {
    if (result.passed) result = await runVerify(context, command, cwd, 0);
  }
  return result;
}

async function inFreshFolder(context: StepContext): Promise<Found> {
  const { run } = context;
  const folder = new TaskFolder(await requireRepo(run.spec.cwd), join(worktreesDir(run.id), 'combined'));
  try {
    await prepareFolder(context, folder, run.integration?.head ?? '');
    return {
      result: await runAll(context, cwdIn(folder.path, run)),
      warnings: checkoutWarnings(run, combinedVerifies(run)),
    };
  } finally {
    await folder.remove();
  }
}

/** Where files were rewritten meanwhile it runs once more, which is enough for a formatter or one save. */
async function inPlace(context: StepContext): Promise<Found> {
  const { run } = context;
  const runIt = (): Promise<VerifyResult> => runAll(context, run.spec.cwd);
  if (!run.approval?.tree) return { result: await runIt(), warnings: [] };
  let found = await verifyInUsersTree(run, runIt);
  if (found.result.passed && found.rewritten.length > 0) found = await verifyInUsersTree(run, runIt);
  const { result, rewritten } = found;
  const text = `These changed while verify ran, so its result may not hold for them: ${showPaths(rewritten)}.`;
  return { result, warnings: warningEvents(result.passed && rewritten.length > 0 ? [text] : []) };
}

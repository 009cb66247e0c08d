import { join } from 'node:path';
import type { VerifyResult } from '../../board/evidence';
import { combinedVerifies } from '../../workflows/schedule';
import { removeWorktree } from '../../workspace/worktree';
import { folderIn, prepareWorktree, usersRepo, worktreesDir } from '../places';
import { runVerify } from '../verify-command';
import type { RunStep } from './context';

/** Tasks that each pass can still fail together. */
export const verifyAll: RunStep = async (context) => {
  const { run } = context;
  const path = join(worktreesDir(run.id), 'combined');
  await prepareWorktree(context, path);
  try {
    let result: VerifyResult = { passed: true, exit_code: 0, rounds: 0 };
    for (const command of combinedVerifies(run)) {
      if (result.passed) result = await runVerify(context, command, folderIn(path, run), 0);
    }
    context.signal.throwIfAborted();
    return { facts: [{ type: 'verified', actor: 'system', result }] };
  } finally {
    await removeWorktree(await usersRepo(run), path);
  }
};

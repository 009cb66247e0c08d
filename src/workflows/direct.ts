import type { Failure } from '../base/failure';
import type { BoardEvent } from '../board/events';
import { describeVerify } from '../board/evidence';
import type { Run } from '../board/run';
import { fixRoundsOf, type Task } from '../board/run';
import { MAIN_TASK, writes } from '../board/spec';
import { type Action, commit, type Workflow } from './action';
import { beyondTheWorker } from './failed-verify';
import { planned } from './schedule';
import { begin, sendBack, strayFiles } from './task';

/** One call of a direct tool: a turn, its `verify` and fix rounds. Its caller waits, so it closes where a team would ask. */
export const direct: Workflow = (run) => {
  const { defaults, call } = run.spec;
  const task = run.tasks.get(MAIN_TASK);
  if (!task) return [commit(planned([{ id: MAIN_TASK, kind: 'work', goal: '', dependsOn: [], ...defaults }]))];
  if (task.step) return [];
  if (task.failure) return [close(run, task)];
  if (task.state === 'PLAN') return [begin(task)];
  if (task.state === 'EXECUTE') return [{ type: 'step', step: call?.review ? 'review' : 'work', task: MAIN_TASK }];

  const { spec, round } = task;
  if (!spec.verify) return [close(run, task)];
  if (!round.verify) return [{ type: 'step', step: 'verify', task: MAIN_TASK }];
  const canFix = writes(spec) && strayFiles(task).length === 0 && fixRoundsOf(task) < (call?.maxFixRounds ?? 0);
  if (round.verify.passed || !canFix || beyondTheWorker(run, task)) return [close(run, task)];
  return [sendBack(task, 'verify_failed', describeVerify(spec.verify, round.verify))];
};

/** Why a call has failed: in its last step, or by its evidence. */
function failureOfCall(run: Run, task: Task): Failure | undefined {
  if (task.failure) return task.failure;
  const strays = strayFiles(task);
  if (strays.length > 0) {
    return {
      kind: 'scope_violation',
      message: `${strays.length} changed file(s) are outside write_scope.`,
      suggestion: 'Nothing was deleted: accept the changes, have them reverted, or undo the run.',
    };
  }
  const { verify } = task.round;
  if (verify?.passed !== false) return undefined;
  return {
    kind: 'verify_failed',
    message:
      beyondTheWorker(run, task) ?? `verify exited with ${verify.exit_code} after ${verify.rounds} fix round(s).`,
    suggestion: 'The work is kept: read verify.output, and guide the session.',
  };
}

function close(run: Run, task: Task): Action {
  const failure = failureOfCall(run, task);
  const shown: BoardEvent =
    task.state === 'REVIEW'
      ? { type: 'presented', actor: 'reviewer', task: MAIN_TASK }
      : { type: 'moved', actor: 'worker', task: MAIN_TASK, to: 'REVIEW', next: 'lead' };
  if (!failure) return commit(shown, { type: 'closed', actor: 'system', status: 'accepted' });
  const status = failure.kind === 'cancelled' ? 'cancelled' : 'failed';
  return commit(shown, {
    type: 'closed',
    actor: 'system',
    status,
    reason: `${failure.kind}: ${failure.message}`,
    failure,
  });
}

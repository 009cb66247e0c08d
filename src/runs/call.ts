import { loadConfig } from '../agents/config';
import { refusedTurn, type TurnContext, type TurnRequest, type TurnResult } from '../agents/request';
import { type Failure, isFailure } from '../base/failure';
import { withTimeLimit } from '../base/timers';
import type { Review } from '../board/events';
import type { Omission } from '../board/evidence';
import { briefVerify, type ChangedFile, type VerifyResult } from '../board/evidence';
import { fixRoundsOf, type Task } from '../board/run';
import { MAIN_TASK } from '../board/spec';
import { sumOfTurns } from '../engine/call';
import { CallJournal } from '../engine/call-journal';
import { Supervisor } from '../engine/supervisor';
import { inconclusive } from '../engine/verdict';
import { Transcript } from '../store/run-files';
import { nextCommits } from '../workflows';
import { strayFiles } from '../workflows/task';
import { draftCall } from './call-spec';
import { Gate } from './gate';
import { openProject } from './project';
import { earlierResultsOf, reviewSummaryOf } from './said';

const gate = new Gate();

/** A call of a direct tool, as its caller typed it. */
export interface CallRequest
  extends Pick<TurnRequest, 'prompt' | 'sandbox' | 'images' | 'profile' | 'requireGit' | 'maxRetries' | 'isPatient'> {
  runId: string;
  agent: string;
  /** The tool that was called, if one was. */
  tool?: string;
  backend?: string;
  cd: string;
  /** False takes the shell away. */
  shell?: boolean;
  sessionId?: string;
  model?: string;
  verify?: string;
  maxFixRounds: number;
  writeScope?: string[];
  /** `uncommitted`, or a git revision. */
  review?: string;
  /** A panel for that review, of which `agent` is the first. */
  reviewers?: string[];
  /** The caller reads the CLI's events, so they must come in their usual form. */
  needsOwnEvents?: boolean;
  idleMs: number;
  limitMs: number;
}

export interface CallResult extends TurnResult {
  isRecorded: boolean;
  transcriptFile?: string;
  changedFiles?: ChangedFile[];
  outOfScope?: string[];
  verify?: VerifyResult;
  weakenedChecks?: Omission[];
  review?: Review;
  reviewSummary?: string;
  earlierResults?: string[];
}

export type Caller = Required<Pick<TurnContext, 'signal' | 'onActivity' | 'onRecord'>>;

/** Takes a direct call from its request to its result, as a run that this process supervises. */
export async function runCall(request: CallRequest, caller: Caller): Promise<CallResult> {
  const loaded = loadConfig();
  if ('error' in loaded) return refusedCall({ kind: 'config_error', message: loaded.error }, []);
  const { config, warnings } = loaded;
  const draft = draftCall(request, config);
  if (isFailure(draft)) return refusedCall(draft, warnings);

  const { spec, ...turn } = draft;
  const journal = new CallJournal(request.runId, spec, () => openProject(spec.cwd));
  journal.append(nextCommits(journal.run));
  const transcript = new Transcript(request.runId);
  function onRecord(json: string): void {
    transcript.append(json);
    caller.onRecord(json);
  }
  const turns: TurnResult[] = [];
  await withTimeLimit(request.limitMs, caller.signal, (signal) => {
    const call = { ...turn, ...caller, config, signal, onRecord, turns, verify: request.verify };
    const onWait = (): void => caller.onActivity('Waiting for an earlier call');
    // Inside the gate, so that the snapshots never see the call before it.
    return gate.run({ key: turn.request.sessionId, limit: config.limits.max_concurrent, signal, onWait }, () =>
      new Supervisor(journal, call).supervise(),
    );
  })
    .catch((error: unknown) => {
      // Otherwise it would show as running for as long as this server lives.
      journal.release();
      throw error;
    })
    .finally(() => transcript.close());

  journal.save();
  const result = resultOf(journal, turns);
  return { ...result, warnings: [...warnings, ...result.warnings], transcriptFile: transcript.path };
}

const refusedCall = (failure: Failure, warnings: string[]): CallResult => ({
  ...refusedTurn(failure),
  warnings,
  isRecorded: false,
});

function resultOf({ run, fault }: CallJournal, turns: TurnResult[]): CallResult {
  const task = run.tasks.get(MAIN_TASK) as Task;
  const failure = run.closeFailure;
  const strays = strayFiles(task);
  // Where a fix round failed, this is what it was meant to fix.
  const verify = task.round.verify ?? task.pastRounds.at(-1)?.verify;
  const hasNoVerdict = run.spec.call?.review && turns.length > 0 && failure;
  return {
    ...sumOfTurns(turns),
    failure,
    isRecorded: !fault,
    changedFiles: task.changedFiles,
    outOfScope: strays.length > 0 ? strays : undefined,
    verify: verify && briefVerify({ ...verify, rounds: fixRoundsOf(task) }),
    weakenedChecks: task.weakenedChecks.length > 0 ? task.weakenedChecks : undefined,
    review: task.round.review ?? (hasNoVerdict ? inconclusive(failure.message) : undefined),
    reviewSummary: reviewSummaryOf(task.round.review),
    earlierResults: earlierResultsOf(task),
    warnings: [
      ...run.warnings,
      ...(fault ? [`This call was not recorded, and cannot be undone. ${fault.message}`] : []),
    ],
  };
}

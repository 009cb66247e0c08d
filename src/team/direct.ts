import type { TurnContext } from '../agents/request';
import { FailureError } from '../base/failure';
import { shorten } from '../base/text';
import type { BoardEvent } from '../board/events';
import { MAX_STORED_CHARS } from '../board/events';
import { MAIN_TASK, type RunSpec, type TaskSpec } from '../board/spec';
import { type Job, type JobResult, runJob } from '../delegate/job';
import { identify } from '../process/identity';
import { recordLive } from './live';
import { openProject, type Project } from './project';

const task = MAIN_TASK;

/** Runs a direct call, and records it as a run with one task. A store that cannot be written costs only a warning. */
export async function runRecordedJob(job: Job, context: TurnContext): Promise<JobResult & { isRecorded: boolean }> {
  let fault: string | undefined;
  function record(write: (project: Project) => void): void {
    try {
      if (!fault) write(openProject(job.request.cwd));
    } catch (error) {
      if (!(error instanceof FailureError)) throw error;
      fault = `This call was not recorded, and cannot be undone. ${error.message}`;
    }
  }

  record((project) => recordStart(project, job, context));
  const live = recordLive(job.runId, task, (write) => record(({ owners }) => write(owners)));
  function onActivity(text: string): void {
    context.onActivity(text);
    live.hooks.onActivity(text);
  }
  const result = await runJob(job, { ...context, ...live.hooks, onActivity })
    .finally(live.stop)
    .catch((error: unknown) => {
      record((project) => recordEnd(project, job, [closing({ kind: 'unexpected_exception', message: String(error) })]));
      throw error;
    });
  record((project) => recordEnd(project, job, resultEvents(job, result)));
  return { ...result, isRecorded: !fault, warnings: [...result.warnings, ...(fault ? [fault] : [])] };
}

function recordStart({ log, owners }: Project, job: Job, { redact }: TurnContext): void {
  const { runId, request, lang, verify, scope } = job;
  const goal = shorten(redact(request.prompt), MAX_STORED_CHARS);
  const intent = request.sandbox === 'read-only' ? 'research' : 'implement';
  const defaults = { intent, agent: job.agent.name, verify: verify && redact(verify), scope } as const;
  const spec: RunSpec = { mode: 'direct', goal, cwd: request.cwd, lang, isolated: false, defaults };
  const main: TaskSpec = { id: task, kind: 'work', goal: '', dependsOn: [], ...defaults };
  log.transaction(() => {
    log.start(runId, spec, [
      { type: 'tasks_planned', actor: 'lead', tasks: [main], dropped: [] },
      { type: 'moved', actor: 'worker', task, to: 'EXECUTE', next: 'worker' },
      { type: 'step_started', actor: 'worker', task, step: 'work' },
    ]);
    owners.set(runId, identify(process.pid), 1);
  });
}

function recordEnd({ log, owners }: Project, { runId }: Job, events: BoardEvent[]): void {
  log.transaction(() => {
    log.append(runId, events);
    owners.set(runId, null, 1);
    owners.clearLive(runId, task);
  });
}

function resultEvents({ agent }: Job, result: JobResult): BoardEvent[] {
  const { failure, usage, span, changedFiles, verify, review, sessionId } = result;
  const actor = 'system';
  const answer = shorten(result.answer, MAX_STORED_CHARS);
  const events: (BoardEvent | undefined | '')[] = [
    {
      type: 'step_finished',
      actor,
      task,
      failure,
      usage,
      answer,
      agent: result.fallback ?? agent.name,
    },
    sessionId && { type: 'session', actor, task, role: 'worker', id: sessionId },
    span && { type: 'measured', actor, task, span, changedFiles },
    { type: 'moved', actor: 'worker', task, to: 'REVIEW', next: 'lead' },
    verify && { type: 'verified', actor, task, result: verify },
    review && { type: 'verdict', actor: 'reviewer', task, ...review },
    ...result.warnings.map((text): BoardEvent => ({ type: 'warning', actor, text })),
    closing(failure),
  ];
  return events.filter((event) => typeof event === 'object');
}

function closing(failure: JobResult['failure']): BoardEvent {
  const status = failure ? (failure.kind === 'cancelled' ? 'cancelled' : 'failed') : 'accepted';
  return { type: 'closed', actor: 'system', status, reason: failure && `${failure.kind}: ${failure.message}` };
}

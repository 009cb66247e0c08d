import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadConfig } from '../agents/config';
import { withTimeLimit } from '../base/timers';
import type { BoardEvent, Step } from '../board/events';
import type { Run } from '../board/run';
import { createRedactor } from '../config/secrets';
import { Transcript } from '../store/run-files';
import { needsSupervisor, nextActions } from '../workflows';
import { isWork } from '../workflows/action';
import { workMsLeft } from '../workflows/caps';
import { recordLive } from './live';
import { loadRun, type Project } from './project';
import { recover, tidy } from './recovery';
import { performStep } from './steps';
import type { StepResult } from './steps/context';

/** How soon a decision of the lead's, such as a cancel, is noticed. */
const POLL_MS = 100;

/** Another supervisor has claimed the run. */
class Superseded extends Error {}

/**
 * Works on one run until only the lead can move it on: fold the log, ask the workflow, commit the intent, perform
 * it, commit the result.
 */
export class Supervisor {
  private readonly steps = new Set<Promise<void>>();
  private readonly stopping = new AbortController();
  private readonly transcript: Transcript;
  private fault: unknown;

  constructor(
    private readonly project: Project,
    private readonly runId: string,
    private readonly epoch: number,
  ) {
    this.transcript = new Transcript(runId);
    setMaxListeners(0, this.stopping.signal);
  }

  /** Stops the workers and leaves the run to be resumed. */
  stop(): void {
    this.stopping.abort();
  }

  async supervise(): Promise<void> {
    const commit = (...events: BoardEvent[]): void => this.commit(events);
    try {
      await recover(
        this.project,
        this.asOwner((run) => run),
        commit,
      );
      while (!this.stopping.signal.aborted && this.advance()) await Promise.race([sleep(POLL_MS), ...this.steps]);
    } catch (error) {
      this.fault = error;
    }
    this.stop();
    await Promise.all(this.steps);
    if (this.fault instanceof Superseded) return;
    if (this.fault) throw this.fault;
    const run = loadRun(this.project, this.runId);
    if (!run.closed) return;
    await tidy(run, commit);
    this.asOwner(() => this.project.owners.set(this.runId, null, this.epoch));
  }

  /** Starts all that can start. Returns whether to go on. */
  private advance(): boolean {
    const { log, owners } = this.project;
    const started: { step: Step; task?: string }[] = [];
    const goesOn = this.asOwner((run) => {
      for (
        let actions = nextActions(run).filter(isWork);
        actions.length > 0;
        actions = nextActions(run).filter(isWork)
      ) {
        const events = actions.flatMap((action): BoardEvent[] => {
          if (action.type === 'commit') return action.events;
          const { step, task } = action;
          started.push({ step, task });
          return [{ type: 'step_started', actor: run.tasks.get(task ?? '')?.nextActor ?? 'system', task, step }];
        });
        log.append(this.runId, events);
      }
      if (run.closed) return false;
      if (needsSupervisor(run)) return true;
      // In the same transaction, so that a decision made now finds no owner and starts a new one.
      owners.set(this.runId, null, this.epoch + 1);
      return false;
    });
    for (const { step, task } of started) this.track(this.takeStep(step, task));
    return goesOn;
  }

  private track(step: Promise<void>): void {
    const tracked: Promise<void> = step
      .catch((error: unknown) => {
        this.fault ??= error;
        this.stop();
      })
      .finally(() => this.steps.delete(tracked));
    this.steps.add(tracked);
  }

  private async takeStep(step: Step, id: string | undefined): Promise<void> {
    const { facts = [], writes = [], ...ending } = await this.perform(step, id);
    this.asOwner((run) => {
      const finished: BoardEvent = { type: 'step_finished', actor: 'system', task: id, ...ending };
      this.project.log.append(this.runId, [finished, ...facts, ...(run.closed ? [] : writes)]);
      this.project.owners.clearLive(this.runId, id ?? '');
    });
  }

  private async perform(step: Step, id: string | undefined): Promise<StepResult> {
    const { owners } = this.project;
    const run = loadRun(this.project, this.runId);
    const loaded = loadConfig();
    if ('error' in loaded) return { failure: { kind: 'config_error', message: loaded.error } };
    const { config } = loaded;

    const live = recordLive(run.id, id ?? '', (write) => this.quietly(() => write(owners)));
    const context = {
      ...live.hooks,
      run,
      config,
      redact: createRedactor(config),
      commit: (...events: BoardEvent[]) => this.quietly(() => this.commit(events)),
      onRecord: (json: string) =>
        this.transcript.append(`{"task":${JSON.stringify(id)},"step":"${step}","event":${json}}`),
    };
    const limitMs = workMsLeft(run) - (Date.now() - run.busy.sinceMs);
    return withTimeLimit(limitMs, this.stopping.signal, (signal) =>
      performStep(step, { ...context, signal }, run.tasks.get(id ?? '')),
    ).finally(live.stop);
  }

  /** For a write from inside a step, where throwing would leave a process behind. A failure stops everything instead. */
  private quietly(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.fault ??= error;
      this.stop();
    }
  }

  private commit(events: BoardEvent[]): void {
    this.asOwner(() => this.project.log.append(this.runId, events));
  }

  private asOwner<T>(work: (run: Run) => T): T {
    const { log, owners } = this.project;
    return log.transaction(() => {
      if (owners.of(this.runId).epoch !== this.epoch) throw new Superseded();
      return work(loadRun(this.project, this.runId));
    });
  }
}

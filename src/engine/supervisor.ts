import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { defaultConfig, loadConfig } from '../agents/config';
import type { Failure } from '../base/failure';
import { isFailure } from '../base/failure';
import { withTimeLimit } from '../base/timers';
import type { BoardEvent, Step } from '../board/events';
import type { Run } from '../board/run';
import { projectRoot } from '../config/project';
import { loadProjectSettings, noProjectSettings } from '../config/project-file';
import { createRedactor } from '../config/secrets';
import { Transcript } from '../store/run-files';
import { needsSupervisor, nextActions } from '../workflows';
import { isWork, type Work } from '../workflows/action';
import { costCapText, workMsLeft } from '../workflows/caps';
import type { DirectCall } from './call';
import type { Journal } from './journal';
import { Live } from './live';
import { performStep } from './steps';
import type { StepContext, StepResult } from './steps/context';
import { warningEvents } from './steps/context';
import { Trail } from './trail';

/** How soon a decision of the lead's, such as a cancel, is noticed. */
const POLL_MS = 100;
const WAITING_POLL_MS = 500;
/** A gap this long between two polls was a sleep. */
const SLEEP_MS = 2000;

interface StartedStep {
  step: Step;
  task?: string;
}

/**
 * Works on one run until it is closed, or only the lead can move it on: fold the log, ask the workflow, commit the
 * intent, perform it, commit the result. A team's supervisor is a process of its own; a direct call's is in the server.
 */
export class Supervisor {
  private readonly steps = new Set<Promise<void>>();
  private readonly stopping = new AbortController();
  private readonly transcript: Transcript;
  private readonly trailFile: Transcript;
  private readonly live: Live;
  private fault: unknown;
  private lookedAtMs = Date.now();

  constructor(
    private readonly journal: Journal,
    private readonly call?: DirectCall,
  ) {
    this.transcript = new Transcript(journal.claim.runId);
    this.trailFile = new Transcript(journal.claim.runId, 'trail.jsonl');
    this.live = new Live(journal.claim, (write) => this.quietly(() => journal.writeLive(write)));
    setMaxListeners(0, this.stopping.signal);
  }

  /** Stops the workers and leaves the run to be resumed. */
  stop(): void {
    this.stopping.abort();
  }

  async supervise(): Promise<void> {
    try {
      while (!this.stopping.signal.aborted && this.advance()) {
        await Promise.race([sleep(this.steps.size > 0 ? POLL_MS : WAITING_POLL_MS), ...this.steps]);
      }
    } catch (error) {
      this.fault = error;
    }
    this.stop();
    await Promise.all(this.steps);
    for (const resource of [this.transcript, this.trailFile, this.live]) resource.close();
    if (this.fault) throw this.fault;
  }

  /** Starts all that can start. Returns whether to go on. */
  private advance(): boolean {
    const started: StartedStep[] = [];
    const goesOn = this.journal.update((run) => {
      this.noteSleep(run);
      for (let actions = workFor(run); actions.length > 0; actions = workFor(run)) {
        started.push(...actions.filter((action) => action.type === 'step'));
        this.journal.append(actions.flatMap((action) => intentOf(run, action)));
      }
      // In the same transaction, so that a decision made now finds no owner and starts a new one.
      if (!needsSupervisor(run) && !(run.closed && run.spec.isolated)) this.journal.release();
      return !run.closed && needsSupervisor(run);
    });
    for (const step of started) this.track(this.takeStep(step));
    return goesOn;
  }

  /** Time in which the machine slept is not work, and counts against no cap. */
  private noteSleep({ busy }: Run): void {
    const ms = Date.now() - this.lookedAtMs;
    this.lookedAtMs += ms;
    if (ms > SLEEP_MS && busy.steps > 0) this.journal.append([{ type: 'slept', actor: 'system', ms }]);
  }

  private track(step: Promise<void>): void {
    const tracked: Promise<void> = step
      .catch((error: unknown) => this.fail(error))
      .finally(() => this.steps.delete(tracked));
    this.steps.add(tracked);
  }

  private async takeStep(started: StartedStep): Promise<void> {
    const { facts = [], writes = [], turn, ...ending } = await this.perform(started);
    if (turn) this.call?.turns.push(turn);
    this.journal.update((run) => {
      this.noteSleep(run);
      const finished: BoardEvent = { type: 'step_finished', actor: 'system', task: started.task, ...ending };
      this.journal.append([finished, ...facts, ...(run.closed ? [] : writes)]);
      this.live.endStep(started.task ?? '');
    });
  }

  private async perform({ step, task: id }: StartedStep): Promise<StepResult> {
    const { call, live } = this;
    const run = this.journal.update((current) => current);
    const task = run.tasks.get(id ?? '');
    const settings = this.settingsFor(run, step);
    if (isFailure(settings)) return { failure: settings };

    const redact = createRedactor(settings.config);
    const trail = new Trail(this.trailFile, { task: id, step, seq: (task ?? run).lastSeq }, redact);
    const record = (json: string): void =>
      this.transcript.append(`{"task":${JSON.stringify(id)},"step":"${step}","event":${json}}`);
    const context: Omit<StepContext, 'signal'> = {
      run,
      call,
      redact,
      ...settings,
      commit: (...events) => this.quietly(() => this.journal.append(events)),
      warn(texts) {
        const unsaid = texts.filter((text) => !run.warnings.includes(text));
        if (unsaid.length > 0) context.commit(...warningEvents(unsaid));
      },
      onRecord: call?.onRecord ?? record,
      onEvent: (event) => trail.add(event),
      onUsage: (agent, usage) => context.commit({ type: 'spent', actor: 'system', task: id, agent, usage }),
      checkBudget() {
        const message = costCapText(run);
        return message === undefined ? undefined : { kind: 'cap', message };
      },
      onSpawn: (root, stopSignal) => live.setProcess(id ?? '', root, stopSignal),
      onActivity(text) {
        call?.onActivity(text);
        live.setActivity(id ?? '', text);
      },
    };
    context.warn(settings.project.warnings);
    const limitMs = workMsLeft(run) - (Date.now() - run.busy.sinceMs);
    return withTimeLimit(limitMs, call?.signal ?? this.stopping.signal, (signal) =>
      performStep(step, { ...context, signal }, task),
    ).finally(() => trail.flush());
  }

  private settingsFor({ spec }: Run, step: Step): Pick<StepContext, 'config' | 'project'> | Failure {
    const root = projectRoot(spec.cwd);
    // A landing reads no setting, and once begun it must end, even if the config has been broken since.
    if (step === 'land') return { config: defaultConfig(), project: noProjectSettings(root) };
    const loaded = this.call ?? loadConfig();
    if ('error' in loaded) return { kind: 'config_error', message: loaded.error };
    const project = loadProjectSettings(root, loaded.config);
    return isFailure(project) ? project : { config: loaded.config, project };
  }

  /** For a write from inside a step, where throwing would leave a process behind. A failure stops everything instead. */
  private quietly(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.fail(error);
    }
  }

  private fail(error: unknown): void {
    this.fault ??= error;
    this.stop();
  }
}

const isDue = (work: Work): boolean => work.type === 'step' || (work.dueAtMs ?? 0) <= Date.now();

const workFor = (run: Run): Work[] => nextActions(run).filter(isWork).filter(isDue);

function intentOf(run: Run, action: Work): BoardEvent[] {
  if (action.type === 'commit') return action.events;
  const { step, task } = action;
  return [{ type: 'step_started', actor: run.tasks.get(task ?? '')?.nextActor ?? 'system', task, step }];
}

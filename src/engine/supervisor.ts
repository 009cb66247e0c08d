import { setTimeout as sleep } from 'node:timers/promises';
import { defaultConfig, loadConfig } from '../agents/config';
import { releaseWarm } from '../agents/warm';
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
import type { AgentHooks, StepContext, StepResult } from './steps/context';
import { warningEvents } from './steps/context';
import { steered } from './steps/index';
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
  /** One for each step under way, by its task. */
  private readonly stoppers = new Map<string | undefined, AbortController>();
  private isStopping = false;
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
  }

  /** Stops the workers and leaves the run to be resumed. */
  stop(): void {
    this.isStopping = true;
    for (const stopper of this.stoppers.values()) stopper.abort();
  }

  async supervise(): Promise<void> {
    try {
      while (!this.isStopping && this.advance()) {
        await Promise.race([sleep(this.steps.size > 0 ? POLL_MS : WAITING_POLL_MS), ...this.steps]);
      }
    } catch (error) {
      this.fault = error;
    }
    this.stop();
    await Promise.all(this.steps);
    await releaseWarm((keeper) => !this.call || keeper === this.journal.claim.runId);
    for (const resource of [this.transcript, this.trailFile, this.live]) resource.close();
    if (this.fault) throw this.fault;
  }

  /** Starts all that can start. Returns whether to go on. */
  private advance(): boolean {
    const started: StartedStep[] = [];
    const goesOn = this.journal.update((run) => {
      this.noteSleep(run);
      for (const [id, stopper] of this.stoppers) if (isOvertaken(run, id)) stopper.abort();
      for (let actions = workFor(run); actions.length > 0; actions = workFor(run)) {
        started.push(...actions.filter((action) => action.type === 'step'));
        this.journal.append(actions.flatMap((action) => intentOf(run, action)));
      }
      if (!this.call) void releaseWarm((id) => run.tasks.get(id)?.nextActor === 'lead');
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
    const stopper = new AbortController();
    this.stoppers.set(started.task, stopper);
    if (this.isStopping) stopper.abort();
    const result = await this.perform(started, this.call?.signal ?? stopper.signal);
    this.stoppers.delete(started.task);
    this.journal.update((run) => {
      this.noteSleep(run);
      const { facts = [], writes = [], turn, ...ending } = isOvertaken(run, started.task) ? steered(result) : result;
      if (turn) this.call?.turns.push(turn);
      const finished: BoardEvent = { type: 'step_finished', actor: 'system', task: started.task, ...ending };
      this.journal.append([finished, ...facts, ...(run.closed ? [] : writes)]);
      this.live.endStep(started.task ?? '');
    });
  }

  private async perform({ step, task: id }: StartedStep, stopped: AbortSignal): Promise<StepResult> {
    const { call, live } = this;
    const run = this.journal.update((current) => current);
    const task = run.tasks.get(id ?? '');
    const settings = this.settingsFor(run, step);
    if (isFailure(settings)) return { failure: settings };

    const redact = createRedactor(settings.config);
    const origin = { task: id, step, seq: (task ?? run).lastSeq };
    const trails: Trail[] = [];
    const hooksFor = (member?: string): AgentHooks => {
      const trail = new Trail(this.trailFile, { ...origin, member }, redact);
      trails.push(trail);
      return {
        onEvent: (event) => trail.add(event),
        onSpawn: (root, stopSignal) => live.setProcess(member ? `${id}/${member}` : (id ?? ''), root, stopSignal),
      };
    };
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
      ...hooksFor(),
      hooksFor,
      onUsage: (agent, usage) => context.commit({ type: 'spent', actor: 'system', task: id, agent, usage }),
      checkBudget() {
        const message = costCapText(run);
        return message === undefined ? undefined : { kind: 'cap', message };
      },
      onActivity(text) {
        call?.onActivity(text);
        live.setActivity(id ?? '', text);
      },
    };
    context.warn(settings.project.warnings);
    const limitMs = workMsLeft(run) - (Date.now() - run.busy.sinceMs);
    return withTimeLimit(limitMs, stopped, (signal) => performStep(step, { ...context, signal }, task)).finally(() => {
      for (const trail of trails) trail.flush();
    });
  }

  private settingsFor({ spec }: Run, step: Step): Pick<StepContext, 'config' | 'project'> | Failure {
    const root = projectRoot(spec.cwd);
    // A landing reads no setting, and once begun it must end, even if the config has been broken since.
    if (step === 'land' || step === 'publish') return { config: defaultConfig(), project: noProjectSettings(root) };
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

/** The lead has corrected the task during this step. A merge is quick, and is left to end. */
function isOvertaken({ tasks }: Run, id: string | undefined): boolean {
  const task = tasks.get(id ?? '');
  return task?.isSteered === true && task.step?.kind !== 'merge';
}

const isDue = (work: Work): boolean => work.type === 'step' || (work.dueAtMs ?? 0) <= Date.now();

const workFor = (run: Run): Work[] => nextActions(run).filter(isWork).filter(isDue);

function intentOf(run: Run, action: Work): BoardEvent[] {
  if (action.type === 'commit') return action.events;
  const { step, task } = action;
  return [{ type: 'step_started', actor: run.tasks.get(task ?? '')?.nextActor ?? 'system', task, step }];
}

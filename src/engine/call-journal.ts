import { FailureError, unexpected } from '../base/failure';
import type { BoardEvent } from '../board/events';
import { apply, newRun } from '../board/reduce';
import { refusalOf } from '../board/rules';
import type { Run } from '../board/run';
import type { RunSpec } from '../board/spec';
import { projectRoot } from '../config/project';
import { identify } from '../process/identity';
import type { Owners } from '../store/owners';
import type { Journal, Store } from './journal';

const EPOCH = 1;

/**
 * For a direct call, which nobody else writes to while it runs. The run is in memory, and the store gets a copy of
 * each change, so a store that cannot be written costs the call only its record.
 */
export class CallJournal implements Journal {
  readonly claim: Journal['claim'];
  readonly run: Run;
  /** Why the store does not have the whole run. */
  fault: FailureError | undefined;
  private unsaved: ((store: Store) => void)[] = [];

  constructor(
    runId: string,
    spec: RunSpec,
    private readonly openStore: () => Store,
  ) {
    this.claim = { root: projectRoot(spec.cwd), runId, epoch: EPOCH };
    this.run = newRun(runId, spec, Date.now());
    this.saveSoon(({ log, owners }) => {
      log.start(runId, spec, []);
      owners.set(runId, identify(process.pid), EPOCH);
    });
  }

  update<T>(work: (run: Run) => T): T {
    return work(this.run);
  }

  append(events: BoardEvent[]): void {
    const { run } = this;
    for (const event of events) {
      const refusal = refusalOf(run, event);
      if (refusal) throw new Error(refusal);
      apply(run, { seq: run.revision + 1, atMs: Date.now(), event });
    }
    this.saveSoon(({ log }) => log.append(run.id, events));
    // A writing turn must not start before its undo is safe.
    if (events.at(-1)?.type === 'measured') this.save();
  }

  writeLive(write: (owners: Owners) => void): void {
    this.saveSoon(({ owners }) => write(owners));
  }

  release(): void {
    this.writeLive((owners) => owners.set(this.run.id, null, EPOCH + 1));
  }

  /** Stores what has not been yet. Call it before reading `fault`. */
  save(): void {
    const writes = this.unsaved.splice(0);
    if (this.fault || writes.length === 0) return;
    try {
      const store = this.openStore();
      store.log.transaction(() => {
        for (const write of writes) write(store);
      });
    } catch (error) {
      this.fault = error instanceof FailureError ? error : new FailureError(unexpected(error));
    }
  }

  /** Each transaction waits for the disk, so the changes of one moment share one, while the agent is starting. */
  private saveSoon(write: (store: Store) => void): void {
    if (this.unsaved.length === 0) setImmediate(() => this.save());
    this.unsaved.push(write);
  }
}

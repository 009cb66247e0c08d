import type { BoardEvent } from '../board/events';
import type { Run } from '../board/run';
import type { EventLog } from '../store/event-log';
import type { Owners } from '../store/owners';

/** A project's store, as the engine needs it. */
export interface Store {
  root: string;
  log: EventLog;
  owners: Owners;
}

/** A run's log, as its one owner writes to it. */
export interface Journal {
  /** Which run this is, and under which claim: enough for another process to clean up after its owner. */
  claim: { root: string; runId: string; epoch: number };
  /** Gives `work` the run as it is now. What it writes is stored whole or not at all. Calls may nest. */
  update<T>(work: (run: Run) => T): T;
  append(events: BoardEvent[]): void;
  /** For what is under way now, which is not history. */
  writeLive(write: (owners: Owners) => void): void;
  /** Gives up the claim. */
  release(): void;
}

/** Another supervisor has claimed the run. */
export class Superseded extends Error {}

/** For a run that other processes decide about meanwhile, so that the store is the only truth. */
export class StoredJournal implements Journal {
  readonly claim: Journal['claim'];

  constructor(
    private readonly store: Store,
    runId: string,
    epoch: number,
  ) {
    this.claim = { root: store.root, runId, epoch };
  }

  update<T>(work: (run: Run) => T): T {
    const { log, owners } = this.store;
    const { runId, epoch } = this.claim;
    return log.transaction(() => {
      const run = log.load(runId);
      if (!run || owners.of(runId).epoch !== epoch) throw new Superseded();
      return work(run);
    });
  }

  append(events: BoardEvent[]): void {
    this.update(({ id }) => this.store.log.append(id, events));
  }

  writeLive(write: (owners: Owners) => void): void {
    write(this.store.owners);
  }

  release(): void {
    this.update(({ id }) => this.store.owners.set(id, null, this.claim.epoch + 1));
  }
}

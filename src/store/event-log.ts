import * as z from 'zod';
import { FailureError } from '../base/failure';
import { type BoardEvent, eventSchema, type LoggedEvent } from '../board/events';
import { apply, fold, newRun } from '../board/reduce';
import { refusalOf } from '../board/rules';
import { type Run, tasksOf } from '../board/run';
import type { RunSpec } from '../board/spec';
import { reviewersOf } from '../board/spec';
import { countCall } from './calls';
import type { Database } from './database';

const MAX_CACHED_RUNS = 50;
const GOAL_CHARS = 2000;

const anyEvent = z.looseObject({ type: z.string() });

/** An event that is well formed, yet none of ours, was written by a newer version. It is left undefined. */
export const eventRow = z
  .object({ seq: z.number(), at: z.number(), body: z.string() })
  .transform(({ seq, at, body }) => {
    const written = anyEvent.parse(JSON.parse(body));
    return { seq, atMs: at, event: eventSchema.safeParse(written).data };
  });

export class NeedsNewerVersion extends FailureError {
  constructor(runId: string) {
    const message = `Run ${runId} needs a newer version of ccg-mcp, which has written to it. Other runs still work.`;
    super({ kind: 'config_error', message, suggestion: 'Upgrade ccg-mcp, and restart the host.' });
  }
}

/** A project's runs, as an append-only log. Every event passes the board's rules on its way in. */
export class EventLog {
  /** Folded runs, most recently used last. Each is brought up to date in place whenever it is loaded. */
  private readonly cache = new Map<string, Run>();

  constructor(
    private readonly db: Database,
    /** An open run's status for lists, which only its workflow can tell. */
    private readonly statusOf: (run: Run) => string,
    /** Where a run's folder is now, should the project have moved since it began. */
    private readonly relocate: (cwd: string) => string = (cwd) => cwd,
  ) {}

  events(runId: string, afterSeq = 0): LoggedEvent[] {
    const sql = 'SELECT seq, at, body FROM events WHERE run = ? AND seq > ? ORDER BY seq';
    return this.db.all(eventRow, sql, runId, afterSeq).map(({ seq, atMs, event }) => {
      if (!event) throw new NeedsNewerVersion(runId);
      return { seq, atMs, event };
    });
  }

  load(runId: string): Run | undefined {
    const cached = this.cache.get(runId);
    const newer = this.events(runId, cached?.revision);
    if (cached) for (const logged of newer) apply(cached, logged);
    const run = cached ?? fold(runId, newer);
    if (run && !cached) run.spec.cwd = this.relocate(run.spec.cwd);
    this.cache.delete(runId);
    if (run) this.cache.set(runId, run);
    const [oldest] = this.cache.keys();
    if (oldest && this.cache.size > MAX_CACHED_RUNS) this.cache.delete(oldest);
    return run;
  }

  /** Several changes as one: all of them, or none. */
  transaction<T>(work: () => T): T {
    try {
      return this.db.transaction(work);
    } catch (error) {
      this.cache.clear(); // It may hold events that were rolled back.
      throw error;
    }
  }

  start(runId: string, spec: RunSpec, events: BoardEvent[]): Run {
    return this.transaction(() => {
      const atMs = Date.now();
      this.insert(runId, { seq: 1, atMs, event: { type: 'run_started', actor: 'lead', spec } });
      this.cache.set(runId, newRun(runId, spec, atMs));
      const sql = "INSERT INTO runs (id, mode, status, goal, agents, started, updated) VALUES (?, ?, '', ?, '', ?, ?)";
      this.db.run(sql, runId, spec.mode, spec.goal.slice(0, GOAL_CHARS), atMs, atMs);
      return this.append(runId, events);
    });
  }

  append(runId: string, events: BoardEvent[]): Run {
    return this.transaction(() => {
      const run = this.load(runId);
      if (!run) throw new FailureError(`There is no run ${runId}.`);
      for (const given of events) {
        // What is folded now must be what a later process reads.
        const event = eventSchema.parse(JSON.parse(JSON.stringify(given)));
        const refusal = refusalOf(run, event);
        if (refusal) throw new FailureError(refusal);
        const logged = { seq: run.revision + 1, atMs: Date.now(), event };
        this.insert(runId, logged);
        countCall(this.db, run, logged);
        apply(run, logged);
      }
      this.summarise(run);
      return run;
    });
  }

  remove(runId: string): void {
    this.cache.delete(runId);
    for (const table of ['events', 'calls', 'live']) this.db.run(`DELETE FROM ${table} WHERE run = ?`, runId);
    this.db.run('DELETE FROM runs WHERE id = ?', runId);
  }

  private insert(runId: string, { seq, atMs, event }: LoggedEvent): void {
    this.db.run('INSERT INTO events (run, seq, at, body) VALUES (?, ?, ?, ?)', runId, seq, atMs, JSON.stringify(event));
  }

  private summarise(run: Run): void {
    const agents = new Set(
      tasksOf(run).flatMap(({ spec, answeredBy }) => [answeredBy ?? spec.agent, ...reviewersOf(spec)]),
    );
    const cost = run.spent.pricedTurns > 0 ? run.spent.costUsd : null;
    const values = [run.closed ?? this.statusOf(run), JSON.stringify([...agents]), run.updatedAtMs, cost, run.id];
    this.db.run('UPDATE runs SET status = ?, agents = ?, updated = ?, cost = ? WHERE id = ?', ...values);
  }
}

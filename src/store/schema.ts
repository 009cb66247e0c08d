/** Each entry takes a store from the version of its index to the next. A released entry never changes. */
export const MIGRATIONS = [
  `CREATE TABLE project (root TEXT NOT NULL);

   -- The single source of truth.
   CREATE TABLE events (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     run TEXT NOT NULL, seq INTEGER NOT NULL, at INTEGER NOT NULL, body TEXT NOT NULL,
     UNIQUE (run, seq)
   );
   CREATE TRIGGER events_are_final BEFORE UPDATE ON events BEGIN SELECT RAISE(ABORT, 'events are append-only'); END;

   -- Folded from the events, for lists, but for the last two columns: they say which process may work on the run.
   CREATE TABLE runs (
     id TEXT PRIMARY KEY,
     mode TEXT NOT NULL, status TEXT NOT NULL, goal TEXT NOT NULL, agents TEXT NOT NULL,
     started INTEGER NOT NULL, updated INTEGER NOT NULL, cost REAL,
     owner TEXT, epoch INTEGER NOT NULL DEFAULT 0
   );
   CREATE INDEX runs_by_status ON runs (status, updated);
   CREATE INDEX runs_by_time ON runs (updated);

   -- Folded from the events, for sums: one row for each direct call and each step that an agent took.
   CREATE TABLE calls (
     run TEXT NOT NULL, at INTEGER NOT NULL, agent TEXT NOT NULL, model TEXT, ok INTEGER NOT NULL, ms INTEGER NOT NULL,
     input INTEGER NOT NULL, cached INTEGER NOT NULL, output INTEGER NOT NULL, cost REAL
   );
   CREATE INDEX calls_by_run ON calls (run);

   -- Only while a step is in flight: what it is doing, and its process, which a later owner must stop.
   CREATE TABLE live (run TEXT NOT NULL, task TEXT NOT NULL, activity TEXT, process TEXT, PRIMARY KEY (run, task));`,
];

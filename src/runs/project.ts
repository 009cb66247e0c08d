import { existsSync, readdirSync, renameSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { v4 as uuid } from 'uuid';
import { FailureError } from '../base/failure';
import type { Run } from '../board/run';
import { projectDir, projectKey, projectRoot, projectsDir } from '../config/project';
import type { Store } from '../engine/journal';
import { Database, StoreError } from '../store/database';
import { EventLog, NeedsNewerVersion } from '../store/event-log';
import { Owners } from '../store/owners';
import { changeMark, integrityFault, selectRoots, setRoot } from '../store/queries';
import { openStatus } from '../workflows';
import { findFormerStore, markFolder, relocate } from './moved';

const STORE_NAME = 'board.db';

/** One project's store. */
export interface Project extends Store {
  db: Database;
}

const opened = new Map<string, { project: Project; inode: number }>();

/** Short, because the lead pays for it each time. */
export const newRunId = (): string => uuid().replaceAll('-', '').slice(0, 12);

const storeFile = (root: string): string => join(projectDir(root), STORE_NAME);

/** The store of the project that holds `cwd`, made if need be. Throws a `StoreError`. */
export function openProject(cwd: string): Project {
  const root = projectRoot(cwd);
  if (!existsSync(storeFile(root))) followMove(root);
  return openFile(storeFile(root), root);
}

/** The same, but looking makes nothing. */
export function existingProject(cwd: string): Project | undefined {
  const root = projectRoot(cwd);
  if (!existsSync(storeFile(root))) followMove(root);
  return existsSync(storeFile(root)) ? openProject(cwd) : undefined;
}

/** Brings along the store of a project that has been moved to `root`. */
function followMove(root: string): void {
  const former = findFormerStore(root, allProjects);
  try {
    if (former) renameSync(former, projectDir(root));
  } catch (error) {
    // Another process may have been quicker.
    if (!existsSync(storeFile(root)))
      throw new StoreError(`The store of this moved project, ${former}, cannot follow it: ${error}`);
  }
}

export function allProjects(onError: (error: StoreError) => void = () => {}): Project[] {
  const folders = existsSync(projectsDir()) ? readdirSync(projectsDir()) : [];
  const files = folders.map((name) => join(projectsDir(), name, STORE_NAME)).filter(existsSync);
  return files.flatMap((file) => {
    try {
      return openFile(file);
    } catch (error) {
      if (!(error instanceof StoreError)) throw error;
      onError(error);
      return [];
    }
  });
}

/** Looks in the project of `cwd` first. Ids are unique, so the user need not be in the right folder. */
export function findRun(cwd: string, runId: string): { project: Project; run: Run } {
  const has = (candidate: Project | undefined): boolean => candidate?.log.load(runId) !== undefined;
  const near = existingProject(cwd);
  const project = has(near) ? near : allProjects().find(has);
  if (!project) throw new FailureError(`There is no run ${runId.slice(0, 40)}. List the runs with status.`);
  return { project, run: loadRun(project, runId) };
}

export function loadRun({ log }: Project, runId: string): Run {
  const run = log.load(runId);
  if (!run) throw new FailureError(`There is no run ${runId}.`);
  return run;
}

function openFile(file: string, knownRoot?: string): Project {
  const known = opened.get(file);
  // The user may have moved a damaged store away, as our message told them to.
  if (
    known &&
    existsSync(file) &&
    statSync(file).ino === known.inode &&
    (knownRoot ?? known.project.root) === known.project.root
  )
    return known.project;
  const db = new Database(file);
  if (knownRoot && selectRoots(db)[0] !== knownRoot) setRoot(db, knownRoot);
  if (knownRoot) markFolder(knownRoot);
  const [root = '', ...formerRoots] = selectRoots(db);
  const log = new EventLog(db, openStatus, (cwd) => relocate(cwd, root, formerRoots));
  const project = { root, db, log, owners: new Owners(db) };
  opened.set(file, { project, inode: statSync(file).ino });
  return project;
}

/** What `read` gives, unless the run needs a newer version. One such run must not stop a list of them all. */
export function unlessNewer<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof NeedsNewerVersion) return undefined;
    throw error;
  }
}

export interface ProjectInfo {
  key: string;
  name: string;
  root: string;
}

/** A key is only ever compared with those of known projects. It never becomes a path. */
export const describeProject = (root: string): ProjectInfo => ({
  key: projectKey(root),
  name: basename(root),
  root,
});

export const projectHolding = (cwd: string): ProjectInfo => describeProject(projectRoot(cwd));

/** Differs whenever anything has been written to the project's store. */
export const changeMarkOf = ({ db }: Project): string => changeMark(db);

/** Undefined when the store is intact. */
export const damageOf = ({ db }: Project): string | undefined => integrityFault(db);

export const decisionLock = ({ db }: Project, runId: string): string => join(dirname(db.file), 'locks', runId);

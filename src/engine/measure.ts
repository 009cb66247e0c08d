import { join } from 'node:path';
import type { BoardEvent } from '../board/events';
import { stateDir } from '../config/paths';
import { projectDir } from '../config/project';
import { GitError, showPath } from '../workspace/git';
import { beginTurn, type ChangedFile, endTurn, type Span, spanChanges } from '../workspace/meter';
import { announceWriter } from '../workspace/overlap';
import { findRepo, pin } from '../workspace/repo';
import { openWorkspace, type Workspace } from '../workspace/snapshot';
import { warningEvents } from './steps/context';

const snapshotDir = (root: string): string => join(projectDir(root), 'snapshots');

export interface Measurement {
  span?: Span;
  changedFiles?: ChangedFile[];
  warnings: string[];
}

export interface MeasureRequest {
  cwd: string;
  /** Where under `refs/ccg/` the two trees are kept. */
  refPrefix: string;
  /** What earlier turns of the same piece of work did. */
  span?: Span;
  /** The tree to measure, where it is not the user's own. */
  workspace?: Workspace;
  /** Has what is needed to measure the turn after a crash. */
  onBegun?(span: Span): void;
}

/** The user's own tree. Throws a `GitError` where there is no repository. */
export async function usersWorkspace(cwd: string): Promise<Workspace> {
  const repo = await findRepo(cwd);
  if ('reason' in repo) throw new GitError(repo.reason);
  return openWorkspace(repo, snapshotDir(repo.root), stateDir());
}

/** Runs `work` between two snapshots. Where they cannot be taken, the work still runs, and a warning says so. */
export async function measured<T>(request: MeasureRequest, work: () => Promise<T>): Promise<[T, Measurement]> {
  const begun = await begin(request).catch(notMeasured);
  if ('warnings' in begun) return [await work(), begun];
  let result: T;
  let overlapped: boolean;
  try {
    request.onBegun?.(begun.span);
    result = await work();
  } finally {
    overlapped = begun.withdraw();
  }
  const measurement = await finishMeasuring({ ...request, ...begun }, begun.start).catch(notMeasured);
  if (overlapped)
    measurement.warnings.push('Another writer worked in this tree meanwhile, so attribution is uncertain.');
  return [result, measurement];
}

async function begin(request: MeasureRequest) {
  const workspace = request.workspace ?? (await usersWorkspace(request.cwd));
  const withdraw = request.workspace ? () => false : announceWriter(snapshotDir(workspace.repo.root));
  try {
    const { span, start } = await beginTurn(workspace, request.span);
    await pin(workspace.repo, request.refPrefix, { before: span.before, after: span.after });
    return { workspace, span, start, withdraw };
  } catch (error) {
    withdraw();
    throw error;
  }
}

export async function finishMeasuring(
  { workspace, span: begun, cwd, refPrefix }: MeasureRequest & { workspace: Workspace; span: Span },
  start?: Parameters<typeof endTurn>[2],
): Promise<Measurement> {
  const span = await endTurn(workspace, begun, start);
  if (span.after !== begun.after) await pin(workspace.repo, refPrefix, { after: span.after });
  const uncopied = span.uncopied.slice(0, 3).map(({ path }) => showPath(path));
  const warnings =
    uncopied.length > 0 ? [`Over 100 MiB or unreadable, so not kept for undo: ${uncopied.join(', ')}`] : [];
  return { span, changedFiles: await spanChanges(workspace, span, cwd), warnings };
}

function notMeasured(error: unknown): Measurement {
  if (!(error instanceof GitError) && !(error as NodeJS.ErrnoException).code) throw error;
  return { warnings: [`Changes were not measured: ${(error as Error).message}.`] };
}

export function measurementEvents({ span, changedFiles, warnings }: Measurement, task?: string): BoardEvent[] {
  return [{ type: 'measured', actor: 'system', task, span, changedFiles }, ...warningEvents(warnings, task)];
}

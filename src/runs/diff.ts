// The changes that approval would land, or that did land.
import { join, relative, sep } from 'node:path';
import { FailureError } from '../base/failure';
import { type Run, type Task, tasksOf } from '../board/run';
import { parseScope } from '../board/scope';
import { usersWorkspace } from '../engine/measure/users-tree';
import { runGit, showPaths } from '../workspace/git';
import { wholeSnapshot } from '../workspace/git-snapshot';
import { boundedPatch, type Patch } from '../workspace/patch';
import { replayChanges } from '../workspace/replay';
import type { Workspace } from '../workspace/snapshot';
import { diffTrees, mergeTrees, setInTree } from '../workspace/trees';
import type { RoundRecord } from './rounds';

const PAGE_LIMITS = { maxChars: 12_000_000, maxFileChars: 6_000_000, maxFiles: 2000 };

interface Range {
  before: string;
  after: string;
  warning?: string;
}

export interface DiffFilter {
  task?: string;
  /** A file or folder, relative to the run's `cd`. */
  path?: string;
}

/** As bytes, and fit for `git apply` at the top of the repository. */
export async function unifiedDiff(
  run: Run,
  { task, path, stat }: DiffFilter & { stat?: boolean },
): Promise<{ diff: Buffer; warning?: string }> {
  const workspace = await usersWorkspace(run.spec.cwd);
  const pathspec = path ? [`:(top,literal)${pathInRepo(run, workspace.repo.root, path)}`] : [];
  const range = await rangeOf(workspace, run, task);
  if (!range) return { diff: Buffer.alloc(0), warning: 'No change has been measured yet.' };
  const format = stat ? ['--stat'] : ['--patch', '--binary'];
  const args = ['diff-tree', '-r', '--no-renames', '--no-ext-diff', '--no-textconv', '--no-color', ...format];
  return {
    diff: await runGit(workspace.git, [...args, range.before, range.after, '--', ...pathspec]),
    warning: range.warning,
  };
}

export type Diff = Omit<Patch, 'changes'>;

/** File by file, for the page. The trees come from the log, never from the caller. */
export async function diffByFile(run: Run, task: string | undefined, round?: RoundRecord): Promise<Diff> {
  const hasTrees = run.integration || [...run.tasks.values()].some(({ span }) => span);
  const workspace = hasTrees ? await usersWorkspace(run.spec.cwd) : undefined;
  const range = workspace && (round ? round.span : await rangeOf(workspace, run, task));
  if (!workspace || !range) return { files: [], leftOut: [] };
  const { files, leftOut } = await boundedPatch(workspace.git, { from: range.before, to: range.after }, PAGE_LIMITS);
  return { files, leftOut };
}

function pathInRepo({ spec: { cwd } }: Run, root: string, path: string): string {
  const parsed = parseScope([path], cwd);
  if ('error' in parsed) throw new FailureError(parsed.error.replace('write_scope', 'path'));
  return relative(root, join(cwd, parsed.scope?.[0] ?? '')).replaceAll(sep, '/');
}

async function rangeOf(workspace: Workspace, run: Run, id: string | undefined): Promise<Range | undefined> {
  const task = id === undefined ? tasksOf(run, 'work')[0] : run.tasks.get(id);
  if (id !== undefined && !task) throw new FailureError(`There is no task ${id} in this run.`);
  if (!run.integration) return task?.span;
  if (id !== undefined && task) return allWorkOf(workspace, task);

  const { base, head } = run.integration;
  const merged = { before: base, after: head };
  if (run.closed) return run.edits.length === 1 ? run.edits[0]?.span : merged;
  const { tree: before } = await wholeSnapshot(workspace.repo);
  const { tree: after, conflicts } = await mergeTrees(workspace.repo.git, base, before, head);
  if (conflicts.length > 0) {
    return {
      ...merged,
      warning: `This cannot land: it conflicts with the user's later edits in ${showPaths(conflicts)}.`,
    };
  }
  const pending = tasksOf(run, 'work').filter(({ round, changedFiles }) => !round.isMerged && changedFiles?.length);
  const names = pending.map(({ spec }) => spec.id).join(', ');
  return {
    before,
    after,
    warning: names ? `Not in this diff, since they have not passed: ${names}. Name one as the task.` : undefined,
  };
}

/** A task that is revised after it was merged starts a new span, with the others' work in it. */
async function allWorkOf({ git }: Workspace, { merges, span, round }: Task): Promise<Range | undefined> {
  const [first] = merges;
  if (!first) return span;
  const parts = round.isMerged || !span ? merges : [...merges, span];
  const changes = (await Promise.all(parts.map(({ before, after }) => diffTrees(git, before, after)))).flat();
  const { tree, conflicts } = await replayChanges(git, first.before, changes);
  // Where it built on another task's lines, the two cannot be shown apart.
  const latest = new Map(changes.filter(({ path }) => conflicts.includes(path)).map((change) => [change.path, change]));
  return { before: first.before, after: await setInTree(git, tree, [...latest.values()]) };
}

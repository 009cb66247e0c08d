// What a decision would do to the user's files, for them to read before they make it.
import type { Landing } from '../base/vocabulary';
import type { ChangedFile } from '../board/evidence';
import { editsOf, type Run, tasksOf } from '../board/run';
import { usersWorkspace } from '../engine/measure/users-tree';
import { shownPath } from '../engine/places';
import type { BytePath } from '../workspace/git';
import { wholeSnapshot } from '../workspace/git-snapshot';
import { pathsChangedIn, toChangedFiles } from '../workspace/meter';
import { replayChanges } from '../workspace/replay';
import type { Workspace } from '../workspace/snapshot';
import { diffTrees, mergeTrees, pathsOf, reversed } from '../workspace/trees';
import { joinChanges } from '../workspace/undo';
import { configForLead } from './lead';

export interface Preview {
  files: ChangedFile[];
  /** What the user has changed since the work was checked or, for an undo, since it was done. */
  drift: string[];
  conflicts: string[];
  /** The user's default, where there is something to commit. */
  land?: Landing;
}

interface Effect {
  files: ChangedFile[];
  drift?: BytePath[];
  conflicts?: BytePath[];
}

export async function previewDecision(run: Run, action: 'approve' | 'cancel' | 'undo'): Promise<Preview> {
  const tasks = tasksOf(run, 'work');
  const changed = [...tasks.flatMap(({ changedFiles = [] }) => changedFiles), ...(run.integration?.changedFiles ?? [])];
  const files = [...new Map(changed.map((file) => [file.path, file])).values()];
  if (action === 'cancel' || files.length === 0) return { files, drift: [], conflicts: [] };

  const workspace = await usersWorkspace(run.spec.cwd);
  const effect = await (action === 'undo' ? ofUndo(run, workspace) : ofApproval(run, workspace));
  const shown = (paths: BytePath[] = []): string[] => paths.map((path) => shownPath(run, path));
  const land = action === 'approve' ? configForLead().config.team.land : undefined;
  return { files: effect.files, drift: shown(effect.drift), conflicts: shown(effect.conflicts), land };
}

async function ofApproval(run: Run, { repo, git, snapshot }: Workspace): Promise<Effect> {
  if (!run.integration) {
    const [task] = tasksOf(run, 'work');
    const { tree: after } = await snapshot();
    const before = task?.round.verifiedTree ?? task?.span?.after ?? after;
    return { files: task?.changedFiles ?? [], drift: await pathsChangedIn(git, { before, after }) };
  }
  const { base, head, changedFiles: files } = run.integration;
  const { tree } = await wholeSnapshot(repo);
  const { conflicts } = await mergeTrees(repo.git, base, tree, head);
  return { files, conflicts, drift: await pathsChangedIn(git, { before: base, after: tree }) };
}

async function ofUndo(run: Run, { repo, git, snapshot }: Workspace): Promise<Effect> {
  const spans = editsOf(run).map(({ span }) => span);
  const changes = joinChanges(
    (await Promise.all(spans.map(({ before, after }) => diffTrees(git, before, after)))).flat(),
  );
  const own = new Set(pathsOf(changes));
  const { tree } = await snapshot({ keepIgnored: true, include: [...own] });
  const replay = await replayChanges(git, tree, changes.toReversed().map(reversed));
  const since = await pathsChangedIn(git, { before: spans.at(-1)?.after ?? tree, after: tree });
  return {
    files: toChangedFiles(await diffTrees(git, tree, replay.tree), repo.root, run.spec.cwd),
    drift: since.filter((path) => own.has(path)),
    conflicts: replay.conflicts,
  };
}

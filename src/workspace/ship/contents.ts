// What a commit of some work holds: the last commit, with that work's own changes and nothing else.
import { mkdirSync } from 'node:fs';
import { FailureError } from '../../base/failure';
import { isUnder } from '../bounds';
import { type Git, gitLine, joinNul, runGit, showPaths } from '../git';
import { replayChanges } from '../replay';
import { withTempPath } from '../repo';
import type { Workspace } from '../snapshot';
import { type BlobChange, diffTrees, isAbsent, listTree, pathsOf, reversed, SUBMODULE_MODE, setInTree } from '../trees';
import { treeOf } from './head';

export interface Work {
  before: string;
  after: string;
  /** Its trees hold files byte for byte, and not as git would store them. */
  isRaw: boolean;
}

export const cannotCommit = (why: string, suggestion: string): FailureError =>
  new FailureError({ kind: 'conflict', message: `Nothing was committed: ${why}.`, suggestion });

export async function treeWithWork(workspace: Workspace, headTree: string, work: Work): Promise<string> {
  const { git } = workspace.repo;
  const found = await diffTrees(git, work.before, work.after);
  const submodules = await submodulesIn(git, headTree);
  const inSubmodules = pathsOf(found).filter((path) => submodules.some((folder) => isUnder(path, folder)));
  if (inSubmodules.length > 0) {
    throw cannotCommit(`${showPaths(inSubmodules)} belongs in a submodule's own commit`, 'Approve with land "tree".');
  }
  const store = (changes: BlobChange[]): Promise<string> => asStored(workspace, headTree, changes);
  const changes = work.isRaw ? await diffTrees(git, await store(found.map(reversed)), await store(found)) : found;
  const { tree, conflicts } = await replayChanges(git, headTree, changes);
  if (conflicts.length === 0) return tree;
  throw cannotCommit(
    `the work builds on uncommitted edits, or conflicts with later commits, in ${showPaths(conflicts)}`,
    'Have the user commit their edits first, or approve with land "tree".',
  );
}

const submodulesIn = async (git: Git, tree: string): Promise<string[]> =>
  [...(await listTree(git, tree))].flatMap(([path, { mode }]) => (mode === SUBMODULE_MODE ? path : []));

/** `tree` with these changes, put through the user's line-end settings and filters. */
function asStored({ repo, git: raw }: Workspace, tree: string, changes: BlobChange[]): Promise<string> {
  return withTempPath(async (index) => {
    const folder = `${index}-files`;
    mkdirSync(folder);
    const inFolder = (git: Git): Git => ({
      ...git,
      cwd: folder,
      env: { GIT_DIR: repo.gitDir, ...git.env, GIT_WORK_TREE: folder, GIT_INDEX_FILE: index },
    });
    const written = changes.filter(({ to }) => !isAbsent(to));
    const deleted = changes.filter(({ to }) => isAbsent(to));
    await runGit(inFolder(raw), ['read-tree', '--reset', '-u', await setInTree(raw, await treeOf(raw, ''), written)]);
    const git = inFolder(repo.git);
    await runGit(git, ['read-tree', await setInTree(repo.git, tree, deleted)]);
    await runGit(git, ['update-index', '--add', '--replace', '-z', '--stdin'], { input: joinNul(pathsOf(written)) });
    return gitLine(git, ['write-tree']);
  });
}

/** A commit's tree as a checkout has it: with its submodules' files, which are taken from the snapshot `whole`. */
export async function withSubmodules(git: Git, tree: string, whole: string): Promise<string> {
  const submodules = await submodulesIn(git, tree);
  const files = submodules.length > 0 ? [...(await listTree(git, whole))] : [];
  const inside = files.filter(([path]) => submodules.some((folder) => isUnder(path, folder)));
  return setInTree(
    git,
    tree,
    inside.map(([path, to]) => ({ path, to })),
  );
}

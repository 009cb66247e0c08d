// Puts a finished commit on a branch. Each function may be repeated after a crash.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { gitLine, joinNul, runGit, showPaths, splitNul, withIndex } from '../git';
import { withUsersIndex } from '../git-snapshot';
import { replayChanges } from '../replay';
import type { Repo } from '../repo';
import { type BlobChange, diffTrees, isAbsent, pathsOf } from '../trees';
import { cannotCommit } from './contents';
import { readHead, treeOf, unfinishedOperation } from './head';

const LOCK_TRIES = 30;

export interface Commit {
  id: string;
  parent: string;
  branch?: string;
}

/** Throws unless the current branch can take a commit that follows `parent`. Returns what the index then needs. */
export async function planAdvance(repo: Repo, { id, parent, branch }: Commit): Promise<BlobChange[]> {
  const { git, indexFile } = repo;
  const operation = unfinishedOperation(repo);
  if (operation) throw cannotCommit(`a ${operation} is under way`, 'Approve again once the user has finished it.');
  const head = await readHead(repo);
  if (head.commit !== parent || head.branch !== branch) throw cannotCommit('HEAD moved meanwhile', 'Approve again.');
  // An editor holds it for a moment, again and again.
  for (let tries = 0; existsSync(`${indexFile}.lock`); tries++) {
    if (tries === LOCK_TRIES)
      throw cannotCommit(`${indexFile}.lock exists`, 'Approve again once no other git is running.');
    await sleep(100);
  }
  const staged = await withUsersIndex(repo, (index) => gitLine(withIndex(git, index), ['write-tree']));
  const { tree, conflicts } = await replayChanges(git, staged, await diffTrees(git, await treeOf(git, parent), id));
  if (conflicts.length === 0) return diffTrees(git, staged, tree);
  throw cannotCommit(
    `staged edits touch the same lines in ${showPaths(conflicts)}`,
    'Have the user commit or unstage them.',
  );
}

/** What the user has staged stays staged, on top of the commit. */
export async function advanceBranch(repo: Repo, commit: Commit): Promise<void> {
  if ((await readHead(repo)).commit === commit.id) return;
  // The index goes first: without the commit that only looks staged, while the reverse would look like a revert.
  await stage(repo, await planAdvance(repo, commit));
  await runGit(repo.git, ['update-ref', '-m', 'commit: landed by ccg-mcp', 'HEAD', commit.id, commit.parent]);
}

async function stage({ root }: Repo, changes: BlobChange[]): Promise<void> {
  if (changes.length === 0) return;
  const git = { cwd: root };
  const kept = new Set(pathsOf(changes.filter(({ to }) => !isAbsent(to))));
  const tagged = splitNul(await runGit(git, ['ls-files', '-v', '-z'])).filter((line) => kept.has(line.slice(2)));
  const removalsFirst = changes.toSorted((a, b) => Number(isAbsent(b.to)) - Number(isAbsent(a.to)));
  const input = joinNul(removalsFirst.map(({ path, to }) => `${to.mode} ${to.id}\t${path}`));
  await runGit(git, ['update-index', '--replace', '-z', '--index-info'], { input });
  // A new entry has lost the marks of the old one.
  for (const [flag, tag] of [
    ['--skip-worktree', /^s/i],
    ['--assume-unchanged', /^[a-z]/],
  ] as const) {
    const marked = tagged.filter((line) => tag.test(line)).map((line) => line.slice(2));
    if (marked.length > 0) await runGit(git, ['update-index', flag, '-z', '--stdin'], { input: joinNul(marked) });
  }
  await runGit(git, ['update-index', '-q', '--refresh'], { codes: [0, 1, 128] });
}

export async function createBranch({ git }: Repo, { id, branch }: Commit): Promise<void> {
  const ref = `refs/heads/${branch}`;
  const existing = await gitLine(git, ['for-each-ref', '--format=%(objectname)', ref]);
  if (existing !== id) await runGit(git, ['update-ref', ref, id, '']);
}

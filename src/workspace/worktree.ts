import { cpSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { GitError, runGit, showPath, splitNul } from './git';
import { gitSnapshot } from './git-snapshot';
import { findRepo, type Repo } from './repo';
import { lstat } from './scan';
import type { Workspace } from './snapshot';

const INCLUDE_FILE = '.worktreeinclude';

let lastChange: Promise<unknown> = Promise.resolve();

/** Git reads every worktree's record to add or remove one, and fails on a record that another git is half-way through. */
function changeWorktrees({ git }: Repo, args: string[]): Promise<unknown> {
  const attempt = (): Promise<unknown> => runGit(git, ['worktree', ...args]);
  lastChange = lastChange.catch(() => {}).then(() => attempt().catch(attempt));
  return lastChange;
}

/** Checks a commit out at `path`, detached, with the ignored files that `.worktreeinclude` lists. */
export async function addWorktree(repo: Repo, path: string, commit: string): Promise<void> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  rmSync(path, { recursive: true, force: true });
  await changeWorktrees(repo, ['add', '--force', '--force', '--detach', '--no-checkout', path, commit]);
  await runGit({ cwd: path }, ['read-tree', '--reset', '-u', commit]);
  if (!existsSync(join(repo.root, INCLUDE_FILE))) return;
  // Copies, not links: through a linked node_modules, a workspace package would resolve to the user's own checkout.
  const listed = await runGit(repo.git, ['ls-files', '-z', '--others', '--ignored', `--exclude-from=${INCLUDE_FILE}`]);
  for (const file of splitNul(listed).filter((name) => !lstat(path, name))) {
    cpSync(join(repo.root, showPath(file)), join(path, showPath(file)), { recursive: true, verbatimSymlinks: true });
  }
}

export async function removeWorktree(repo: Repo, path: string): Promise<void> {
  // First, and outside the queue: this is the slow part, and git refuses a worktree that has submodules.
  rmSync(path, { recursive: true, force: true, maxRetries: 2 });
  await changeWorktrees(repo, ['remove', '--force', '--force', path]).catch(() => {});
}

/** Its snapshots are what a commit would hold, so that they merge with the user's tree. */
export async function worktreeWorkspace(path: string): Promise<Workspace> {
  const repo = await findRepo(path);
  if ('reason' in repo || repo.gitDir === repo.commonDir) throw new GitError(`${path} is no longer a git worktree`);
  return {
    repo,
    git: { ...repo.git, env: { GIT_DIR: repo.gitDir, GIT_WORK_TREE: repo.root } },
    async snapshot() {
      const takenAtMs = Date.now();
      const { tree, leftOut } = await gitSnapshot(repo);
      const skipped = Object.fromEntries(leftOut.map((name) => [name, String(lstat(repo.root, name)?.mtimeMs)]));
      return { tree, takenAtMs, modes: new Map(), skipped };
    },
  };
}

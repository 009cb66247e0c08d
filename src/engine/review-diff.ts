// The diff that a reviewer is shown.
import { existsSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { FailureError } from '../base/failure';
import { listIndex } from '../workspace/candidates';
import { type Git, GitError, gitLine, runGit, showPath } from '../workspace/git';
import { checkedOutSubmodules, gitSnapshot } from '../workspace/git-snapshot';
import { boundedPatch, type Patch, type PatchLimits } from '../workspace/patch';
import { findRepo, type Repo, requireRepo } from '../workspace/repo';

const LIMITS = { maxChars: 150_000, maxFileChars: 50_000, maxFiles: 1000 };

export const isEmptyPatch = ({ changes, leftOut }: Patch): boolean => changes.length + leftOut.length === 0;

export const patchBetween = (git: Git, from: string, to: string): Promise<Patch> =>
  boundedPatch(git, { from, to }, LIMITS);

/** The work under `cwd` since it parted from a revision, untracked files included. */
export async function patchSince(revision: string, cwd: string): Promise<Patch> {
  const repo = await findRepo(cwd);
  if ('reason' in repo)
    throw new FailureError(`review needs git, but ${repo.reason}. Name the files in PROMPT instead.`);
  try {
    const from = await resolveTree(repo, await forkPoint(repo, revision.replace(/\.{2,3}(?:HEAD)?$/, '')));
    if (!from)
      throw new FailureError(
        `review: "${revision}" is not a git revision here. Pass "uncommitted", a branch or a commit.`,
      );
    const folder = relative(repo.root, cwd).replaceAll(sep, '/');
    return await patchOfRepo(repo, from, { under: folder && `${folder}/`, prefix: '' }, LIMITS);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    throw new GitError(`The diff could not be made: ${error.message}`);
  }
}

/** As in a pull request, what the other branch has gained since is no part of the work. */
async function forkPoint({ git, commonDir }: Repo, revision: string): Promise<string> {
  if (revision === 'uncommitted') return revision;
  const ask = async (args: string[]): Promise<string> =>
    (await runGit(git, args, { codes: [0, 1, 128] })).toString().trim();
  const commit = await ask(['rev-parse', '--quiet', '--verify', '--end-of-options', `${revision}^{commit}`]);
  const base = /^[0-9a-f]+$/.test(commit) ? await ask(['merge-base', commit, 'HEAD']) : revision;
  if (base || !existsSync(join(commonDir, 'shallow'))) return base || revision;
  throw new FailureError(
    `review: this shallow clone lacks the merge base with ${revision}. Run: git fetch --unshallow`,
  );
}

/** Edits in a submodule are shown against the commit that `from` has for it. */
async function patchOfRepo(
  repo: Repo,
  from: string,
  { under, prefix }: { under: string; prefix: string },
  limits: PatchLimits,
): Promise<Patch> {
  const { tree, leftOut } = await gitSnapshot(repo);
  const patch = await boundedPatch(repo.git, { from, to: tree, under, prefix }, limits);
  const unread = leftOut.map(showPath).filter((path) => path.startsWith(under));
  const reason = (path: string): string => (path.endsWith('/') ? 'a nested repository' : 'too large or unreadable');
  patch.leftOut.unshift(...unread.map((path) => ({ path: prefix + path, reason: reason(path) })));

  const submodules = checkedOutSubmodules(repo.root, await listIndex(repo.git)).map(showPath);
  for (const path of submodules.filter((name) => name.startsWith(under))) {
    const inner = await requireRepo(join(repo.root, path));
    const recorded = await runGit(repo.git, ['rev-parse', '--quiet', '--verify', `${from}:${path}`], { codes: [0, 1] });
    const start =
      (await resolveTree(inner, recorded.toString().trim())) ?? (await resolveTree(inner, 'uncommitted')) ?? '';
    const maxChars = limits.maxChars - patch.files.reduce((sum, { text }) => sum + text.length, 0);
    const within = await patchOfRepo(inner, start, { under: '', prefix: `${prefix}${path}/` }, { ...limits, maxChars });
    patch.files = [...patch.files, ...within.files];
    patch.changes = [...patch.changes, ...within.changes];
    patch.leftOut = [...patch.leftOut, ...within.leftOut];
  }
  return patch;
}

async function resolveTree({ git }: Repo, revision: string): Promise<string | undefined> {
  const name = revision === 'uncommitted' ? 'HEAD' : revision;
  const args = ['rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{tree}`];
  const tree = (await runGit(git, args, { codes: [0, 1, 128] })).toString().trim();
  if (/^[0-9a-f]+$/.test(tree)) return tree;
  // Before the first commit, everything is uncommitted.
  return revision === 'uncommitted' ? gitLine(git, ['mktree']) : undefined;
}

export function leftOutWarning({ leftOut }: Patch): string[] {
  const named = leftOut.slice(0, 5).map(({ path, reason }) => `${path} (${reason})`);
  const more = leftOut.length > named.length ? `, and ${leftOut.length - named.length} more` : '';
  return named.length > 0 ? [`Left out of the reviewer's diff: ${named.join(', ')}${more}.`] : [];
}

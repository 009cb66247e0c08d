import { relative, sep } from 'node:path';
import type { TurnResult } from '../agents/request';
import { type Failure, invalidInput } from '../base/failure';
import type { Language } from '../base/vocabulary';
import { type Finding, reviewSchema } from '../board/answers';
import { extractJson } from '../board/json-block';
import { type Git, GitError, gitLine, runGit, showPath } from '../workspace/git';
import { gitSnapshot } from '../workspace/git-snapshot';
import { boundedPatch, type Patch } from '../workspace/patch';
import { findRepo, type Repo } from '../workspace/repo';
import { bullets, fenced, renderPrompt } from './templates';

const LIMITS = { maxChars: 150_000, maxFileChars: 50_000, maxFiles: 1000 };
const MAX_LISTED = 100;

export interface Review {
  verdict: 'approve' | 'suggest' | 'revise' | 'inconclusive';
  summary: string;
  findings: Finding[];
}

export const inconclusive = (summary: string): Review => ({ verdict: 'inconclusive', summary, findings: [] });

export const isEmptyPatch = ({ changes, leftOut }: Patch): boolean => changes.length + leftOut.length === 0;

export const patchBetween = (git: Git, from: string, to: string, under?: string): Promise<Patch> =>
  boundedPatch(git, { from, to, under }, LIMITS);

/** The work under `cwd` since a revision, untracked files included. */
export async function patchSince(revision: string, cwd: string): Promise<Patch | Failure> {
  const repo = await findRepo(cwd);
  if ('reason' in repo) return invalidInput(`review needs git, but ${repo.reason}. Name the files in PROMPT instead.`);
  try {
    const from = await resolveTree(repo, revision);
    if (!from)
      return invalidInput(
        `review: "${revision}" is not a git revision here. Pass "uncommitted", a branch or a commit.`,
      );
    const folder = relative(repo.root, cwd).replaceAll(sep, '/');
    const under = folder && `${folder}/`;
    const { tree, leftOut } = await gitSnapshot(repo);
    const patch = await patchBetween(repo.git, from, tree, under);
    const unread = leftOut.map(showPath).filter((path) => path.startsWith(under));
    const reason = (path: string): string => (path.endsWith('/') ? 'a nested repository' : 'too large or unreadable');
    return { ...patch, leftOut: [...unread.map((path) => ({ path, reason: reason(path) })), ...patch.leftOut] };
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    return { kind: 'subprocess_error', message: `The diff could not be made: ${error.message}` };
  }
}

async function resolveTree({ git }: Repo, revision: string): Promise<string | undefined> {
  const name = revision === 'uncommitted' ? 'HEAD' : revision;
  const args = ['rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{tree}`];
  const tree = (await runGit(git, args, { codes: [0, 1, 128] })).toString().trim();
  if (/^[0-9a-f]+$/.test(tree)) return tree;
  // Before the first commit, everything is uncommitted.
  return revision === 'uncommitted' ? gitLine(git, ['mktree']) : undefined;
}

export function reviewPrompt(lang: Language, brief: string, { files, leftOut }: Omit<Patch, 'changes'>): string {
  const text = files.map((file) => file.text).join('');
  const listed = leftOut.slice(0, MAX_LISTED).map(({ path, reason }) => `${JSON.stringify(path)}: ${reason}`);
  if (leftOut.length > MAX_LISTED) listed.push(`… +${leftOut.length - MAX_LISTED}`);
  return renderPrompt(lang, 'review', { brief, diff: fenced(text, 'diff'), left_out: bullets(listed) });
}

export function leftOutWarning({ leftOut }: Patch): string[] {
  const named = leftOut.slice(0, 5).map(({ path, reason }) => `${path} (${reason})`);
  const more = leftOut.length > named.length ? `, and ${leftOut.length - named.length} more` : '';
  return named.length > 0 ? [`Left out of the reviewer's diff: ${named.join(', ')}${more}.`] : [];
}

/** An approval counts only from a reviewer that gave one, and could see the code. `prose` is its answer less the JSON. */
export function judgeReview(outcome: TurnResult, wasShownCode: boolean): { review: Review; prose: string } {
  const { answer, toolResults, failure } = outcome;
  if (failure) return { review: inconclusive(failure.message), prose: answer };
  const extracted = extractJson(answer, reviewSchema);
  if ('fault' in extracted)
    return { review: inconclusive(`The reviewer gave no verdict: ${extracted.fault}.`), prose: answer };
  const { value, prose } = extracted;
  if (toolResults.worked > 0 || (toolResults.failed === 0 && wasShownCode)) return { review: value, prose };
  const cause = toolResults.failed > 0 ? 'every one of its commands failed' : 'it was shown no diff and opened no file';
  return {
    review: { ...inconclusive(`The reviewer could not read the code: ${cause}.`), findings: value.findings },
    prose,
  };
}

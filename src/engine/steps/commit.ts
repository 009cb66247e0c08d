import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { hostFreeEnvironment } from '../../agents/environment';
import { limitToMs, withTimeLimit } from '../../base/timers';
import { briefVerify, describeVerify } from '../../board/evidence';
import { type Run, tasksOf } from '../../board/run';
import { combinedVerifies } from '../../workflows/execute';
import { showPaths } from '../../workspace/git';
import { wholeSnapshot } from '../../workspace/git-snapshot';
import { pathsChangedIn } from '../../workspace/meter';
import { pin, type Repo } from '../../workspace/repo';
import { makeCommit, readAuthor } from '../../workspace/ship/commit';
import { cannotCommit, treeWithWork, type Work, withSubmodules } from '../../workspace/ship/contents';
import { type Head, readHead, treeOf } from '../../workspace/ship/head';
import { planAdvance } from '../../workspace/ship/publish';
import { branchName, commitMessage } from '../commit-text';
import { usersWorkspace } from '../measure/users-tree';
import { worktreesDir } from '../places';
import type { Place } from '../surroundings';
import { surroundingsOf } from '../surroundings';
import { inTrialFolder, removeTrialFolders } from '../trial-folder';
import type { RunStep, StepContext } from './context';
import { verifyTree } from './verify-all';

/** Makes a commit of the run's own changes. It changes nothing of the user's: `land` or `publish` puts it on a branch. */
export const commit: RunStep = async (context) => {
  const { run, signal } = context;
  const workspace = await usersWorkspace(run.spec.cwd);
  const { repo } = workspace;
  const current = await readHead(repo);
  const headTree = await treeOf(repo.git, current.commit);
  const planned = await treeWithWork(workspace, headTree, workOf(run, headTree));
  if (planned === headTree) {
    const reason = 'There was nothing to commit: the run has no change that HEAD lacks.';
    return { writes: [{ type: 'closed', actor: 'lead', status: 'accepted', reason }] };
  }

  const branch = run.approval?.land === 'branch' ? branchName(run) : current.branch;
  const place = { parent: current.commit, branch };
  // Before any hook runs.
  if (run.approval?.land === 'commit') await planAdvance(repo, { ...place, id: planned });
  const checked = run.integration?.head ?? (await wholeSnapshot(repo)).tree;
  const files = await withSubmodules(repo.git, planned, checked);
  const id = await commitAsUser(context, repo, { head: { commit: current.commit, branch }, tree: planned, files });
  await pin(repo, run.id, { commit: id, planned });

  const byHooks = await pathsChangedIn(repo.git, { before: planned, after: id });
  if (byHooks.length > 0)
    context.warn([`The user's hooks changed these, and the commit has that: ${showPaths(byHooks)}`]);
  await requirePass(context, repo, await withSubmodules(repo.git, await treeOf(repo.git, id), checked), checked);
  signal.throwIfAborted();
  return { facts: [{ type: 'committed', actor: 'system', id, ...place, planned }] };
};

function workOf(run: Run, headTree: string): Work {
  if (run.integration) return { before: run.integration.base, after: run.integration.head, isRaw: false };
  const { span, changedFiles } = tasksOf(run, 'work')[0] ?? {};
  if (span && (!changedFiles || span.uncopied.length > 0)) {
    throw cannotCommit('a part of the work was not measured, or is too large', 'Approve with land "tree".');
  }
  return { before: span?.before ?? headTree, after: span?.after ?? headTree, isRaw: true };
}

async function commitAsUser(
  context: StepContext,
  repo: Repo,
  { files, ...wanted }: { head: Head; tree: string; files: string },
): Promise<string> {
  const { run, config, project } = context;
  const author = await readAuthor(repo);
  function commitIn(place: Place): Promise<string> {
    const inherited = hostFreeEnvironment(config);
    const env = { ...inherited, ...surroundingsOf(project, place).variables(inherited) };
    context.onActivity('Committing');
    return withTimeLimit(limitToMs(config.team.verify_timeout), context.signal, (signal) =>
      makeCommit(repo, { ...wanted, author, message: commitMessage(run) }, { ...context, cwd: place.cwd, env, signal }),
    );
  }
  if (author.hasHooks) {
    return inTrialFolder(context, { tree: files, name: 'commit', commands: [] }, (folder) =>
      commitIn({ cwd: folder.path, folder }),
    );
  }
  const cwd = join(worktreesDir(run.id), 'commit');
  mkdirSync(cwd, { recursive: true, mode: 0o700 });
  return commitIn({ cwd }).finally(() => {
    rmSync(cwd, { recursive: true, force: true });
    return removeTrialFolders(run);
  });
}

/** The work passed among the user's uncommitted edits. The commit has to stand without them. */
async function requirePass(context: StepContext, { git }: Repo, tree: string, checked: string): Promise<void> {
  const { run } = context;
  if (tree === checked || combinedVerifies(run).length === 0) return;
  if (run.approval?.force) return context.warn(['With force, verify did not run on the commit by itself.']);
  const { command, result } = await verifyTree(context, tree);
  if (result.passed) return;
  const differences = showPaths(await pathsChangedIn(git, { before: tree, after: checked }));
  throw cannotCommit(
    `verify fails on the commit by itself, which lacks the user's uncommitted edits. It differs in: ${differences}\n${describeVerify(command, briefVerify(result))}`,
    'Have the user commit their edits first, or approve with land "tree", or with force.',
  );
}

// Makes a commit as the user would, with their identity, hooks and signing. That happens in a folder of its own, so a
// hook sees just what is committed, can add none of the user's edits to it, and has changed nothing if it refuses.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expandHome } from '../../config/paths';
import { locate } from '../../process/locate';
import { gitLine, runGit } from '../git';
import { makePrivateGit, readSettings, type Setting } from '../isolated/private-git';
import type { Repo } from '../repo';
import { type CommandContext, runShellCommand } from '../shell';
import { cannotCommit } from './contents';
import type { Head } from './head';

const HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];
/** These describe the user's own checkout, or would let a hook push. */
const LEFT_BEHIND =
  /^(?:include|includeif|extensions|index|gc|maintenance|remote|http|credential)\.|^core\.(?:bare|worktree|repositoryformatversion|sparsecheckout\w*|splitindex|fsmonitor)$/;
const STEERS_GIT = /^GIT_(?!AUTHOR_|COMMITTER_|CONFIG_|EXEC_PATH|SSH)/i;

export interface Author {
  settings: Setting[];
  /** Then the folder needs the files, and the project's dependencies. */
  hasHooks: boolean;
}

export async function readAuthor(repo: Repo): Promise<Author> {
  const all = await readSettings(repo, ['--list']);
  const [, configured] = all.findLast(([key]) => key === 'core.hookspath') ?? [];
  const hooks = configured ? resolve(repo.root, expandHome(configured)) : join(repo.commonDir, 'hooks');
  const own: Setting[] = [
    ['core.hookspath', hooks],
    ['gc.auto', '0'],
    ['maintenance.auto', 'false'],
  ];
  return {
    settings: [...all.filter(([key]) => !LEFT_BEHIND.test(key)), ...own],
    hasHooks: HOOKS.some((name) => existsSync(join(hooks, name))) || all.some(([key]) => key.startsWith('hook.')),
  };
}

/** Returns the commit, which is in the user's object store and on no branch. It is made in `context.cwd`. */
export async function makeCommit(
  repo: Repo,
  { author, head, tree, message }: { author: Author; head: Head; tree: string; message: string },
  context: CommandContext,
): Promise<string> {
  const git = { cwd: context.cwd };
  const messageFile = join(context.cwd, '.git', 'MESSAGE');
  rmSync(join(context.cwd, '.git'), { recursive: true, force: true });
  // Hooks go by the branch's name.
  await makePrivateGit(
    repo,
    context.cwd,
    head.branch ? `ref: refs/heads/${head.branch}` : head.commit,
    author.settings,
  );
  if (head.commit) await runGit(git, ['update-ref', 'HEAD', head.commit]);
  await runGit(git, ['read-tree', tree]);
  writeFileSync(messageFile, message);

  const program = locate('git', process.env)?.file ?? 'git';
  const env = Object.fromEntries(Object.entries(context.env).filter(([name]) => !STEERS_GIT.test(name)));
  const args = ['commit', '--quiet', '--cleanup=whitespace', '--file', messageFile];
  const { exitCode, output } = await runShellCommand({ file: program, args }, { ...context, env });
  if (exitCode !== 0) {
    const ending = exitCode === undefined ? 'was stopped' : 'failed, or a hook refused it';
    throw cannotCommit(
      `git commit ${ending}: ${output.slice(-1200)}`,
      'Mend that and approve again, or approve with land "tree".',
    );
  }

  const commit = await gitLine(git, ['rev-parse', 'HEAD']);
  const input = `${commit}\n${head.commit && `^${head.commit}\n`}`;
  const pack = await runGit(git, ['pack-objects', '--revs', '--local', '--stdout', '-q'], { input });
  await runGit(repo.git, ['unpack-objects', '-q'], { input: pack });
  return commit;
}

import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { type Bounds, boundsOf, checkoutOf } from './bounds';
import { type Git, GitError, gitLine, runGit } from './git';

export interface Repo {
  root: string;
  /** Git as the user has it, converting line ends and running filters. */
  git: Git;
  gitDir: string;
  indexFile: string;
  commonDir: string;
  objectFormat: string;
  /** Its file system takes `a` and `A` for one name. */
  ignoresCase: boolean;
  bounds: Bounds;
  /** What counts as the project: the root or, in a repository of dotfiles, a folder below the home. */
  checkout?: string;
}

/** Our indexes hold every path, and go by the file system that is there: a config may have been copied from another. */
export function wholeTreeFlags(ignoresCase: boolean): string[] {
  const settings = [
    'core.bare=false',
    'core.sparseCheckout=false',
    'index.sparse=false',
    `core.ignoreCase=${ignoresCase}`,
  ];
  return settings.flatMap((setting) => ['-c', setting]);
}

/** Throws a `GitError` where there is none. */
export async function requireRepo(cwd: string): Promise<Repo> {
  const repo = await findRepo(cwd);
  if ('reason' in repo) throw new GitError(repo.reason);
  return repo;
}

/** The repository that measures `cwd`, or why there is none. */
export async function findRepo(cwd: string): Promise<Repo | { reason: string }> {
  try {
    const query = ['--show-toplevel', '--git-path', 'index', '--git-common-dir', '--git-dir', '--show-object-format'];
    const lines = (await gitLine({ cwd }, ['rev-parse', ...query])).split('\n');
    const [root = '', indexFile = '', commonDir = '', gitDir = ''] = lines.map((line) => resolve(cwd, line));
    if (relative(root, cwd) && (await runGit({ cwd }, ['check-ignore', '.'], { codes: [0, 1] })).length > 0) {
      return { reason: 'git ignores this folder' };
    }
    const ignoresCase = existsSync(join(root, '.GIT'));
    const git = { cwd: root, flags: wholeTreeFlags(ignoresCase) };
    const objectFormat = lines[4] ?? 'sha1';
    const bounds = boundsOf(root, cwd);
    return {
      root,
      git,
      gitDir,
      indexFile,
      commonDir,
      objectFormat,
      ignoresCase,
      bounds,
      checkout: checkoutOf(root, cwd),
    };
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    return { reason: /not a git repository/.test(error.message) ? 'this is not a git repository' : error.message };
  }
}

/**
 * Git on the same files and objects, but taking every file byte for byte. Attributes can be overruled only from a
 * git folder's own `info/attributes`, so this keeps a small git folder in `folder`.
 */
export function rawGit({ root, git, commonDir, objectFormat }: Repo, folder: string): Git {
  const gitDir = join(folder, 'git');
  const format = objectFormat === 'sha1' ? '' : `[extensions]\nobjectformat = ${objectFormat}\n`;
  const files = {
    HEAD: 'ref: refs/heads/none\n',
    'refs/.keep': '',
    'info/attributes': '* -text -filter -ident !eol !working-tree-encoding !diff !merge\n',
    config: `[core]\nrepositoryformatversion = 1\n${format}[include]\npath = ${JSON.stringify(join(commonDir, 'config'))}\n`,
  };
  for (const [name, content] of Object.entries(files)) {
    const file = join(gitDir, name);
    if (existsSync(file) && readFileSync(file, 'utf8') === content) continue;
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(file, content);
  }
  const posix =
    process.platform === 'win32' ? [] : ['core.fileMode=true', 'core.symlinks=true', 'core.protectNTFS=false'];
  return {
    cwd: root,
    env: { GIT_DIR: gitDir, GIT_WORK_TREE: root, GIT_OBJECT_DIRECTORY: join(commonDir, 'objects') },
    flags: [...(git.flags ?? []), ...posix.flatMap((setting) => ['-c', setting])],
  };
}

/** Runs `work` with the path of a file that does not exist yet, in a private folder that is removed afterwards. */
export async function withTempPath<T>(work: (path: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'ccg-git-'));
  try {
    return await work(join(folder, 'index'));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Git distrusts entries that are as new as their index, so a copy must be no newer. */
export function copyIndex(from: string, to: string): void {
  const { mtime } = statSync(from);
  copyFileSync(from, to);
  utimesSync(to, mtime, new Date(mtime.getTime() - 1));
}

/** Empty before the first commit. */
export async function headOf({ git }: Repo): Promise<string> {
  return (await runGit(git, ['rev-parse', '--quiet', '--verify', 'HEAD'], { codes: [0, 1] })).toString().trim();
}

export const refName = (prefix: string, name: string): string => `refs/ccg/${prefix}/${name}`;

/** Keeps objects from garbage collection, under `refs/ccg/`. A prefix starts with its run's id. */
export async function pin({ git }: Repo, prefix: string, objects: Record<string, string>): Promise<void> {
  const updates = Object.entries(objects).map(([name, id]) => `update ${refName(prefix, name)} ${id}\n`);
  await runGit(git, ['update-ref', '--stdin'], { input: updates.join('') });
}

export async function unpin({ git }: Repo, runIds: string[]): Promise<void> {
  const doomed = new Set(runIds);
  const refs = (await gitLine(git, ['for-each-ref', '--format=%(refname)', 'refs/ccg/'])).split('\n');
  const deletions = refs.filter((ref) => doomed.has(ref.split('/')[2] ?? '')).map((ref) => `delete ${ref}\n`);
  await runGit(git, ['update-ref', '--stdin'], { input: deletions.join('') });
}

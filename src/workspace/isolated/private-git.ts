// The `.git` that a worker's own git commands meet. It borrows the user's objects, and has copies of all else, so no
// stash, branch, tag or setting made there reaches the user. A worker can write to it, so we never run git in it.
import {
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { runGit } from '../git';
import type { Repo } from '../repo';

/** What checking files out and committing need. Hooks and the folder's own layout are not among it. */
const COPIED_SETTINGS =
  '^(filter|lfs|diff|submodule|user)\\.|^core\\.(autocrlf|eol|filemode|symlinks|ignorecase)$|^remote\\.origin\\.url$';
const COPIED_FILES = ['info/exclude', 'info/attributes', 'shallow'];

/** Without `settings`, it gets those that a worker needs. */
export async function makePrivateGit(repo: Repo, folder: string, head: string, settings?: Setting[]): Promise<void> {
  const gitDir = join(folder, '.git');
  const [refs, copied] = await Promise.all([
    runGit(repo.git, ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads', 'refs/tags', 'refs/remotes']),
    settings ?? readSettings(repo, ['--local', '--get-regexp', COPIED_SETTINGS]),
  ]);
  for (const name of ['objects/info', 'refs', 'info']) mkdirSync(join(gitDir, name), { recursive: true });
  writeFileSync(join(gitDir, 'HEAD'), `${head}\n`);
  writeFileSync(join(gitDir, 'packed-refs'), refs);
  writeFileSync(join(gitDir, 'config'), configText(repo, copied));
  lendObjects(repo, folder);
  for (const name of COPIED_FILES) {
    if (existsSync(join(repo.commonDir, name))) copyFileSync(join(repo.commonDir, name), join(gitDir, name));
  }
  const keys = join(repo.gitDir, 'git-crypt');
  if (existsSync(keys)) cpSync(keys, join(gitDir, 'git-crypt'), { recursive: true, dereference: true });
}

export type Setting = [key: string, value?: string];

/** In their order, and without the ones that we pass ourselves. */
export async function readSettings({ git }: Repo, query: string[]): Promise<Setting[]> {
  const listed = await runGit(git, ['config', '--includes', '--show-scope', '-z', ...query], { codes: [0, 1] });
  const entries = [...listed.toString().matchAll(/(\w+)\0([^\n\0]+)(?:\n([^\0]*))?\0/g)];
  return entries.filter(([, scope]) => scope !== 'command').map(([, , key = '', value]) => [key, value]);
}

/** Points the folder at the user's objects, which move when their project does. */
export function lendObjects({ commonDir }: Repo, folder: string): void {
  const info = join(realpathSync.native(folder), '.git', 'objects', 'info');
  // Through a link that a worker has planted, we would write elsewhere.
  if (!existsSync(info) || realpathSync.native(info) !== info) return;
  rmSync(join(info, 'alternates'), { force: true, recursive: true });
  writeFileSync(join(info, 'alternates'), `${join(commonDir, 'objects')}\n`);
}

function configText({ objectFormat }: Repo, copied: Setting[]): string {
  const format =
    objectFormat === 'sha1'
      ? []
      : [
          ['core.repositoryformatversion', '1'],
          ['extensions.objectformat', objectFormat],
        ];
  // The address is there for submodules that are named relative to it.
  const noPush = copied.some(([key]) => key === 'remote.origin.url') ? [['remote.origin.pushurl', 'no-push:']] : [];
  return [...format, ...copied, ...noPush].map(([key = '', value = 'true']) => settingText(key, value)).join('');
}

function settingText(key: string, value: string): string {
  const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const [section, ...rest] = key.split('.');
  const name = rest.pop();
  return `[${section}${rest.length > 0 ? ` ${quoted(rest.join('.'))}` : ''}]\n\t${name} = ${quoted(value)}\n`;
}

/** Drops git's record of a folder that was a `git worktree`, as those of runs from the first release are. */
export function forgetWorktree({ commonDir }: Repo, folder: string): void {
  const records = join(commonDir, 'worktrees');
  for (const name of existsSync(records) ? readdirSync(records) : []) {
    const link = join(records, name, 'gitdir');
    const isOurs = existsSync(link) && resolve(readFileSync(link, 'utf8').trim()) === join(folder, '.git');
    if (isOurs) rmSync(join(records, name), { recursive: true, force: true });
  }
}

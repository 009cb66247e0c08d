import { FailureError } from '../base/failure';
import { capture } from '../process/capture';
import { locate } from '../process/locate';
import type { Environment } from '../process/windows';

const TIMEOUT_MS = 600_000;
const IS_WINDOWS = process.platform === 'win32';

/** Whatever the user has set, these keep our commands from running their programs, or from trusting a stale cache. */
const SETTINGS = [
  `core.hooksPath=${IS_WINDOWS ? 'NUL' : '/dev/null'}`,
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'core.untrackedCache=false',
  'core.ignoreStat=false',
  'core.trustctime=true',
  'core.checkStat=default',
  'core.safecrlf=false',
  'core.quotePath=false',
  'core.longPaths=true',
  'merge.renames=false',
  'merge.renormalize=false',
  'submodule.recurse=false',
  'gc.auto=0',
].flatMap((setting) => ['-c', setting]);

const IDENTITY = {
  GIT_AUTHOR_NAME: 'ccg-mcp',
  GIT_AUTHOR_EMAIL: 'ccg-mcp@localhost',
  GIT_COMMITTER_NAME: 'ccg-mcp',
  GIT_COMMITTER_EMAIL: 'ccg-mcp@localhost',
};

/** Git could not do something. The message is git's own. */
export class GitError extends FailureError {
  constructor(message: string) {
    super({ kind: 'subprocess_error', message });
  }
}

/** A way to call git: in a folder, with some variables. */
export interface Git {
  cwd: string;
  env?: Environment;
  flags?: string[];
}

/** A file name is bytes, not always UTF-8. Paths stay in this form, one character a byte, until they are shown. */
export type BytePath = string;

export const toBytePath = (path: string): BytePath => Buffer.from(path).toString('latin1');
export const showPaths = (paths: BytePath[], most = 10): string =>
  paths.slice(0, most).map(showPath).join(', ') + (paths.length > most ? `, and ${paths.length - most} more` : '');
const isAscii = (path: BytePath): boolean => !/[\x80-\xff]/.test(path);
export const showPath = (path: BytePath): string => (isAscii(path) ? path : Buffer.from(path, 'latin1').toString());
/** For Node's file functions, which are quicker with text. */
export const onDisk = (root: string, path: BytePath): string | Buffer =>
  isAscii(path) ? `${root}/${path}` : Buffer.from(`${toBytePath(root)}/${path}`, 'latin1');
export const splitNul = (output: Buffer): BytePath[] => output.toString('latin1').split('\0').filter(Boolean);
export const joinNul = (items: BytePath[]): Buffer => Buffer.from(items.map((item) => `${item}\0`).join(''), 'latin1');

let gitPath: string | undefined;

/** Runs git, and throws unless the exit code is among `codes`. */
export async function runGit(
  { cwd, env, flags = [] }: Git,
  args: string[],
  { input, codes = [0] }: { input?: string | Buffer; codes?: number[] } = {},
): Promise<Buffer> {
  gitPath ??= locate('git', process.env)?.file;
  if (!gitPath) throw new GitError('git is not installed');
  // Variables such as GIT_DIR, set for a hook that started us, would point every command elsewhere.
  const inherited = Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG_|EXEC_PATH|SSH|SSL)/i.test(name));
  const { code, stdout, stderr } = await capture(
    { file: gitPath, args: [...SETTINGS, ...flags, ...args] },
    {
      cwd,
      input,
      timeoutMs: TIMEOUT_MS,
      env: { ...Object.fromEntries(inherited), ...IDENTITY, LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0', ...env },
    },
  );
  if (code !== undefined && codes.includes(code)) return stdout;
  throw new GitError(`git ${args[0]}: ${stderr.trim().split('\n', 2).join(' ').slice(0, 300)}`);
}

/** For a command that prints one line, such as an object's id. */
export async function gitLine(git: Git, args: string[], input?: string): Promise<string> {
  return (await runGit(git, args, { input })).toString().trim();
}

export const withIndex = (git: Git, file: string): Git => ({ ...git, env: { ...git.env, GIT_INDEX_FILE: file } });

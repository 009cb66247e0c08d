import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { holds } from '../config/paths';
import { sharedGitDirs } from '../config/project';
import type { TaskFolder } from '../workspace/isolated/folder';
import { TOOLCHAINS } from '../workspace/toolchains';

/** Those that serve several languages. */
const VERSION_MANAGERS = ['.asdf', '.tool-versions', '.local/share/mise'];

/** What a reader's commands need of the home folder: the project with its history, and the toolchains. */
export function readablePaths(root: string, folder: TaskFolder | undefined): string[] {
  const home = homedir();
  const project = folder
    ? [folder.path, folder.sideDir, join(folder.repo.commonDir, 'objects'), ...folder.notes.copies.map(({ to }) => to)]
    : [root, ...sharedGitDirs(root)];
  const programs = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute).map(installationOf);
  const usual = [...VERSION_MANAGERS, ...TOOLCHAINS.flatMap(({ homeFolders }) => homeFolders)].map((path) =>
    join(home, path),
  );
  return [...project, ...programs, ...usual].filter(
    (path) => holds(home, path) && !holds(path, home) && existsSync(path),
  );
}

/** A `bin` beside a `lib` is a part of one installation, such as a venv. `~/.local` holds much else. */
function installationOf(bin: string): string {
  const parent = dirname(bin);
  const isOwnFolder = parent !== homedir() && basename(parent) !== '.local';
  return basename(bin) === 'bin' && isOwnFolder && existsSync(join(parent, 'lib')) ? parent : bin;
}

import type { Environment } from '../../process/windows';
import type { Relocation } from '../isolated/relocation';

export type Variables = Record<string, string>;

/** Where commands run. */
export interface Site {
  /** The top of the user's tree, or of a task's folder. */
  root: string;
  cwd: string;
  /** For build output that belongs to this tree, and cannot be in it. */
  buildDir: string;
  /** What the commands would get otherwise. */
  env: Environment;
}

export interface FolderSite extends Site {
  relocation: Relocation;
  /** Beside the folder, and out of its worker's reach. */
  sideDir: string;
}

export interface SandboxSite extends Site {
  /** A private stand-in for the user's caches: a worker that could write to theirs could plant code in their builds. */
  cacheDir: string;
  canWrite: boolean;
}

/** What is particular to one language's tools. All paths are absolute. */
export interface Toolchain {
  /** Whether this file or folder of the user's is something that it has installed, and a task needs. */
  isInstalled(path: string): boolean;
  /** Where in the home folder it is usually installed, with its packages and without its registry's login. */
  homeFolders: string[];
  /** Installations that the user's variables name, wherever they are. `files` are the project's. */
  activeInstalls?(env: Environment, files: string[]): string[];
  /** Installing a package changes an entry of one of these. By default, of the installed folder itself. */
  packageFolders?(installed: string): string[];
  /** Mends a fresh copy, so that it runs the task's code. Returns warnings of what it cannot mend. */
  adopt?(copy: string, relocation: Relocation): string[];
  /** Runs once for each folder. */
  prepare?(site: Pick<FolderSite, 'relocation' | 'sideDir'>, files: string[]): void;
  folderVariables?(site: FolderSite): Variables;
  sandboxVariables(site: SandboxSite): Variables;
  /** What `init` proposes for a project that uses it. `build` is tried as the setup if `verify` fails without one. */
  commands(root: string): { verify: string; build?: string } | undefined;
  tests: TestLayout;
}

/** How its tests usually look. But for `file` and `config`, which take a path, each is matched against a line. */
export interface TestLayout {
  file: RegExp;
  /** The start of a test, or of a group of them. Its first group that matches is the name. */
  declaration: RegExp;
  assertion: RegExp;
  skip: RegExp;
  /** Turns other tests off, wherever it stands. */
  silencer?: RegExp;
  /** Files that say which tests run, and the lines of theirs that do. */
  config?: { file: RegExp; selection: RegExp };
}

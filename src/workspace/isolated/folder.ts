import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { v4 as uuid } from 'uuid';
import { holds, stateDir } from '../../config/paths';
import { writeTree } from '../apply';
import { NO_BOUNDS } from '../bounds';
import { listCandidatesInNested, listIndex } from '../candidates';
import type { Git } from '../git';
import { type BytePath, onDisk, runGit, showPath, splitNul, withIndex } from '../git';
import { pathsChangedIn } from '../meter';
import { copyIndex, type Repo, wholeTreeFlags } from '../repo';
import { foldersOf, lstat, scanPaths, signatureOf } from '../scan';
import { isIgnoreFile } from '../snapshot';
import { pathsOf, type TreeChange } from '../trees';
import { isCache, walk } from './caches';
import { type Hidden, type Leftover, listLeftovers } from './leftovers';
import type { Notes } from './notes';
import { readNotes, writeNotes } from './notes';
import { forgetWorktree, lendObjects, makePrivateGit } from './private-git';
import { Relocation } from './relocation';
import { throwAway } from './trash';

/** All that a folder holds, but for what is known to be disposable. */
export interface FolderState {
  tree: string;
  leftovers: Leftover[];
}

/**
 * A task's own copy of the project. We check it out and snapshot it through the user's git folder, with an index of our
 * own, so their filters, keys and ignore rules apply. That index and our notes lie beside it, out of a sandbox's reach.
 */
export class TaskFolder {
  readonly sideDir: string;
  /** For build output that cannot be in the folder. */
  readonly buildsDir: string;
  private readonly indexFile: string;
  private readonly notesFile: string;
  private readonly unfinishedMark: string;

  constructor(
    readonly repo: Repo,
    readonly path: string,
  ) {
    this.sideDir = `${path}.ccg`;
    this.buildsDir = join(this.sideDir, 'builds');
    this.indexFile = join(this.sideDir, 'index');
    this.notesFile = join(this.sideDir, 'notes.json');
    this.unfinishedMark = join(this.sideDir, 'unfinished');
  }

  /** Checks a commit out. Whatever was at the path goes. */
  async create(commit: string): Promise<void> {
    await this.remove();
    mkdirSync(this.sideDir, { recursive: true, mode: 0o700 });
    writeFileSync(this.unfinishedMark, '');
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
    await makePrivateGit(this.repo, this.path, commit);
    await this.startIndex(['--reset', '-u', commit]);
    copyIndex(this.indexFile, join(this.path, '.git', 'index'));
  }

  get notes(): Notes {
    return readNotes(this.notesFile);
  }

  note(changes: Partial<Notes>): void {
    writeNotes(this.notesFile, { ...this.notes, ...changes });
  }

  /** From the user's paths to this folder's. Those in our state folder stay, should that lie in the project. */
  relocation(): Relocation {
    const { root, checkout } = this.repo;
    const own = checkout ? [{ from: checkout, to: join(this.path, relative(root, checkout)) }] : [];
    return new Relocation([...own, ...this.notes.copies, { from: stateDir(), to: stateDir() }]);
  }

  /** Its files, the links among them, and what git ignores in the user's tree, submodules included: all as paths there. */
  async survey(): Promise<{ files: string[]; links: string[]; ignored: string[] }> {
    const overUsersTree = withIndex(this.repo.git, this.indexFile);
    const [entries, ignored] = await Promise.all([listIndex(overUsersTree), listIgnored(overUsersTree)]);
    const inUsersTree = (paths: BytePath[]): string[] => paths.map((path) => join(this.repo.root, showPath(path)));
    const links = entries.filter(({ isLink }) => isLink);
    return { files: inUsersTree(pathsOf(entries)), links: inUsersTree(pathsOf(links)), ignored: inUsersTree(ignored) };
  }

  /** Ends its making. Nothing that it holds by now is work. */
  async finish(): Promise<FolderState> {
    const state = await this.look();
    this.disown(state.leftovers);
    rmSync(this.unfinishedMark);
    return state;
  }

  /** One that a crash left half made does not count, or the files that it lacks would look deleted. */
  exists(): boolean {
    return existsSync(this.path) && !existsSync(this.unfinishedMark);
  }

  /** Takes up a folder that exists. `tree` is its last snapshot, for one that has no index of ours. */
  async open(tree: string): Promise<void> {
    if (!existsSync(this.notesFile)) await this.startIndex([tree]);
    lendObjects(this.repo, this.path);
  }

  async look(include: BytePath[] = []): Promise<FolderState> {
    const view = this.view();
    const { notes } = this;
    // On a copy, so that a kill leaves no lock behind.
    const draft = `${this.indexFile}-${uuid()}`;
    try {
      copyIndex(this.indexFile, draft);
      const { paths, nested } = await listCandidatesInNested(view, view.git, draft);
      const { tree, skipped } = await scanPaths(view, draft, [...paths, ...include]);
      notes.hidden.push(...nested.map((path) => ({ path: `${path}/.git`, kind: 'history' as const })));
      if (nested.length > 0) writeNotes(this.notesFile, notes);
      renameSync(draft, this.indexFile);

      const hidden: Hidden[] = [
        ...outermostOf(await listIgnored(view.git)).map((path) => ({ path, kind: 'ignored' as const })),
        ...Object.keys(skipped).map((path) => ({ path, kind: 'uncopied' as const })),
        ...notes.hidden,
        { path: '.git/refs', kind: 'refs' },
      ];
      const disposable = new Map(notes.disposable);
      return {
        tree,
        leftovers: listLeftovers(this.path, hidden).filter(({ path, signature }) => disposable.get(path) !== signature),
      };
    } finally {
      rmSync(draft, { force: true });
    }
  }

  /** Notes that these, as they are now, are not work. */
  disown(leftovers: Leftover[]): void {
    if (leftovers.length === 0) return;
    const added = leftovers.map(({ path, signature }) => [path, signature] as const);
    this.note({ disposable: [...new Map([...this.notes.disposable, ...added])] });
  }

  /** Of the files that a change of the ignore rules has brought into view, those that were no work before it. */
  findRevealed(changes: TreeChange[]): TreeChange[] {
    if (!pathsOf(changes).some(isIgnoreFile)) return [];
    const disposable = new Map(this.notes.disposable);
    return changes.filter(({ path, status }) => {
      const stats = status === 'added' && lstat(this.path, path);
      return (
        stats &&
        (disposable.get(path) === signatureOf(stats) || foldersOf(path).some((folder) => isCache(this.path, folder)))
      );
    });
  }

  /** Turns its files from `current` into the tree `wanted`. Returns the paths that stand in the way, if any do. */
  async write(current: FolderState, wanted: string): Promise<BytePath[]> {
    const { git } = this.view();
    const leftOut = pathsOf(current.leftovers.filter(({ under }) => under.kind === 'uncopied'));
    const { conflicts } = await writeTree(git, { tree: current.tree, leftOut }, wanted);
    // Some of what was written may be tracked although it is ignored.
    if (conflicts.length === 0) await this.look(await pathsChangedIn(git, { before: current.tree, after: wanted }));
    return conflicts;
  }

  /** For a folder that is kept for good: its dependencies and caches need not be. */
  async removeCaches(): Promise<void> {
    const ignored = await listIgnored(this.view().git);
    const caches = ignored.flatMap((path) => walk(this.path, path).caches).map((path) => onDisk(this.path, path));
    for (const path of [...caches, this.buildsDir, ...this.copiesOutside()])
      await rm(path, { recursive: true, force: true });
  }

  /** Returns where the rest is, if a folder in it is closed to us. No snapshot has seen what that holds. */
  async remove(): Promise<string | undefined> {
    const wasWorktree = lstat(this.path, '.git')?.isFile() !== false;
    // In one stroke, for the same reason that a half-made one does not exist.
    const doomed = `${this.path}.${uuid().slice(0, 8)}`;
    if (existsSync(this.path)) renameSync(this.path, doomed);
    if (wasWorktree) forgetWorktree(this.repo, this.path);
    for (const path of [...this.copiesOutside(), this.sideDir]) await rm(path, { recursive: true, force: true });
    return throwAway(doomed);
  }

  private copiesOutside(): string[] {
    const copies = existsSync(this.notesFile) ? this.notes.copies : [];
    return copies.map(({ to }) => to).filter((path) => !holds(this.path, path) && holds(stateDir(), path));
  }

  private view(): Repo {
    const ignoresCase = existsSync(join(this.path, '.GIT'));
    const env = { GIT_DIR: this.repo.gitDir, GIT_WORK_TREE: this.path, GIT_INDEX_FILE: this.indexFile };
    const git = { cwd: this.path, env, flags: wholeTreeFlags(ignoresCase) };
    return { ...this.repo, root: this.path, git, indexFile: this.indexFile, ignoresCase, bounds: NO_BOUNDS };
  }

  private async startIndex(readTreeArgs: string[]): Promise<void> {
    const { git } = this.view();
    mkdirSync(this.sideDir, { recursive: true });
    await runGit(git, ['read-tree', ...readTreeArgs]);
    const submodules = (await listIndex(git)).filter(({ isSubmodule }) => isSubmodule);
    const hidden = submodules.map(({ path }) => ({ path, kind: 'submodule' as const }));
    writeNotes(this.notesFile, { hidden, disposable: [], copies: [] });
  }
}

async function listIgnored(git: Git): Promise<BytePath[]> {
  const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  return splitNul(await runGit(git, args)).map((path) => path.replace(/\/$/, ''));
}

/** Git lists a folder that ignores itself, as pytest's cache does, and then each file in it. */
function outermostOf(paths: BytePath[]): BytePath[] {
  const listed = new Set(paths);
  return paths.filter((path) => !foldersOf(path).some((folder) => listed.has(folder)));
}

import { cpSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { v4 as uuid } from 'uuid';
import { writeTree } from '../apply';
import { NO_BOUNDS } from '../bounds';
import { listCandidatesInNested, listIndex } from '../candidates';
import { type BytePath, onDisk, runGit, showPath, splitNul } from '../git';
import { pathsChangedIn } from '../meter';
import { copyIndex, type Repo, wholeTreeFlags } from '../repo';
import { foldersOf, lstat, scanPaths, signatureOf } from '../scan';
import { isIgnoreFile } from '../snapshot';
import { pathsOf, type TreeChange } from '../trees';
import { isCache, walk } from './caches';
import { type Hidden, type Leftover, listLeftovers } from './leftovers';
import { readNotes, writeNotes } from './notes';
import { forgetWorktree, lendObjects, makePrivateGit } from './private-git';

const INCLUDE_FILE = '.worktreeinclude';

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
  private readonly sideDir: string;
  private readonly indexFile: string;
  private readonly notesFile: string;
  private readonly unfinishedMark: string;

  constructor(
    readonly repo: Repo,
    readonly path: string,
  ) {
    this.sideDir = `${path}.ccg`;
    this.indexFile = join(this.sideDir, 'index');
    this.notesFile = join(this.sideDir, 'notes.json');
    this.unfinishedMark = join(this.sideDir, 'unfinished');
  }

  /** Checks a commit out, with the ignored files that `.worktreeinclude` lists. Whatever was at the path goes. */
  async create(commit: string): Promise<void> {
    await this.remove();
    mkdirSync(this.sideDir, { recursive: true, mode: 0o700 });
    writeFileSync(this.unfinishedMark, '');
    mkdirSync(this.path, { mode: 0o700 });
    await makePrivateGit(this.repo, this.path, commit);
    await this.startIndex(['--reset', '-u', commit]);
    copyIndex(this.indexFile, join(this.path, '.git', 'index'));
    if (!existsSync(join(this.repo.root, INCLUDE_FILE))) return;
    // Copies, not links: through a linked node_modules, a workspace package would resolve to the user's own checkout.
    const listed = await runGit(this.repo.git, [
      'ls-files',
      '-z',
      '--others',
      '--ignored',
      `--exclude-from=${INCLUDE_FILE}`,
    ]);
    for (const file of splitNul(listed).filter((name) => !lstat(this.path, name))) {
      cpSync(join(this.repo.root, showPath(file)), join(this.path, showPath(file)), {
        recursive: true,
        verbatimSymlinks: true,
      });
    }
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
    const notes = readNotes(this.notesFile);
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
        ...(await this.listIgnored()).map((path) => ({ path, kind: 'ignored' as const })),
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
    const notes = readNotes(this.notesFile);
    const disposable = new Map([
      ...notes.disposable,
      ...leftovers.map(({ path, signature }) => [path, signature] as const),
    ]);
    writeNotes(this.notesFile, { ...notes, disposable: [...disposable] });
  }

  /** Of the files that a change of the ignore rules has brought into view, those that were no work before it. */
  findRevealed(changes: TreeChange[]): TreeChange[] {
    if (!pathsOf(changes).some(isIgnoreFile)) return [];
    const disposable = new Map(readNotes(this.notesFile).disposable);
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
    for (const cache of (await this.listIgnored()).flatMap((path) => walk(this.path, path).caches)) {
      await rm(onDisk(this.path, cache), { recursive: true, force: true });
    }
  }

  /** Returns where the rest is, if a folder in it is closed to us. No snapshot has seen what that holds. */
  async remove(): Promise<string | undefined> {
    const wasWorktree = lstat(this.path, '.git')?.isFile() !== false;
    // In one stroke, for the same reason that a half-made one does not exist.
    const doomed = `${this.path}.${uuid().slice(0, 8)}`;
    if (existsSync(this.path)) renameSync(this.path, doomed);
    if (wasWorktree) forgetWorktree(this.repo, this.path);
    await rm(this.sideDir, { recursive: true, force: true });
    return rm(doomed, { recursive: true, force: true, maxRetries: 2 }).then(
      () => undefined,
      () => doomed,
    );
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
    writeNotes(this.notesFile, { hidden: submodules.map(({ path }) => ({ path, kind: 'submodule' })), disposable: [] });
  }

  private async listIgnored(): Promise<BytePath[]> {
    const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
    return splitNul(await runGit(this.view().git, args)).map((path) => path.replace(/\/$/, ''));
  }
}

import type { Run } from '../../board/run';
import { runGit, showPaths, splitNul } from '../../workspace/git';
import { wholeSnapshot } from '../../workspace/git-snapshot';
import { isCache } from '../../workspace/isolated/caches';
import { findNeighbours, NOT_PROSE } from '../../workspace/isolated/neighbours';
import { headOf, pin, type Repo, requireRepo } from '../../workspace/repo';
import { foldersOf } from '../../workspace/scan';
import { commitTree, listTree, SUBMODULE_MODE } from '../../workspace/trees';
import { setupOf } from '../prepare';
import { type RunStep, warningEvents } from './context';

/** Everything starts from the user's tree as it is now, uncommitted and untracked work included. */
export const snapshot: RunStep = async (context) => {
  const { run } = context;
  const repo = await requireRepo(run.spec.cwd);
  const { tree, leftOut } = await wholeSnapshot(repo);
  const base = await commitTree(repo.git, tree, `The start of run ${run.id}`, await headOf(repo));
  const commands = [setupOf(context), ...verifiesOf(run)];
  const [{ neighbours, warnings }, absent, hardWired] = await Promise.all([
    findNeighbours(repo, tree, { commands, cwd: run.spec.cwd }),
    setupOf(context) ? [] : absentSubmodules(repo, tree),
    filesNamingCheckout(repo, tree),
    pin(repo, run.id, { base, result: base }),
  ]);
  const about = (paths: string[], text: (shown: string) => string): string[] =>
    paths.length > 0 ? [text(showPaths(paths, 5))] : [];
  warnings.push(
    ...about(leftOut, (shown) => `Over 100 MiB or unreadable, so not copied to the worktrees: ${shown}`),
    ...about(
      absent,
      (shown) =>
        `Not checked out, so empty in the worktrees: ${shown}. If checks need them, first run: git submodule update --init --recursive`,
    ),
    ...about(
      hardWired,
      (shown) =>
        `These hold your checkout's absolute path, so a check that uses them may test that and not the work: ${shown}. Make the paths relative.`,
    ),
  );
  return {
    facts: [
      { type: 'integrated', actor: 'system', base: tree, head: tree, changedFiles: [], neighbours },
      ...warningEvents(warnings),
    ],
  };
};

const verifiesOf = ({ spec, tasks }: Run): string[] =>
  [spec.defaults, ...[...tasks.values()].map((task) => task.spec)].flatMap(({ verify }) => verify ?? []);

async function absentSubmodules({ git }: Repo, tree: string): Promise<string[]> {
  return [...(await listTree(git, tree))].filter(([, { mode }]) => mode === SUBMODULE_MODE).map(([path]) => path);
}

async function filesNamingCheckout({ git, root, checkout }: Repo, tree: string): Promise<string[]> {
  // A path as short as `/app` is as likely a route, or a folder in a container.
  if (!checkout || checkout.lastIndexOf('/') === 0) return [];
  const args = ['grep', '-IlzFw', '--no-color', '-e', checkout, tree, '--', ...NOT_PROSE];
  const paths = splitNul(await runGit(git, args, { codes: [0, 1] })).map((found) => found.slice(tree.length + 1));
  // Dependencies are mended in each folder.
  return paths.filter((path) => !foldersOf(path).some((folder) => isCache(root, folder)));
}

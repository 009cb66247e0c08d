import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { capture } from '../src/process/capture';
import { findRepo } from '../src/workspace/repo';
import { openWorkspace } from '../src/workspace/snapshot';
import { compare, must, type Row, timeMs } from './measure';

/** Both sides are started from Node in the same way, each after a fresh edit, in a tree that has other dirty files. */
export async function* snapshotRows(world): AsyncGenerator<Row> {
  let made = 0;
  for (const files of [5000, 50_000]) {
    for (; made < files; made++) {
      const folder = join(world.project, `dir${Math.floor(made / 50)}`);
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, `file${made}.txt`), `Line ${made}\n`.repeat(40));
    }
    world.git('init', '-q');
    world.git('config', 'gc.auto', '0');
    world.commit({});
    for (let n = 0; n < 10; n++) world.write(`untracked${files}-${n}.txt`, 'new\n');
    // Git reads every file that is as new as its index.
    await sleep(2000);
    world.git('status');

    const workspace = openWorkspace(await findRepo(world.project), join(world.state, `cache${files}`));
    const afterAnEdit = (work: () => unknown) => () => {
      appendFileSync(join(world.project, 'dir0/file0.txt'), 'more\n');
      return timeMs(work);
    };
    const options = { cwd: world.project, env: world.env, timeoutMs: 60_000 };
    const status = async () =>
      must(await capture({ file: 'git', args: ['status'] }, options), ({ code }) => code === 0);
    const firstMs = await timeMs(workspace.snapshot);
    const times = await compare(11, afterAnEdit(workspace.snapshot), afterAnEdit(status));
    const size = files.toLocaleString('en');
    yield { name: `A snapshot of ${size} files, over \`git status\``, target: 3, ...times };
    yield { name: `The first snapshot of ${size} files, which reads them all`, ours: firstMs, base: times.base };
  }
}

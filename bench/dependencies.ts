import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { capture } from '../src/process/capture';
import { equip } from '../src/workspace/isolated/equip';
import { TaskFolder } from '../src/workspace/isolated/folder';
import { requireRepo } from '../src/workspace/repo';
import { compare, must, type Row, timeMs } from './measure';

const PACKAGES = 1000;
const FILES_EACH = 20;

/** All that a new folder costs for its dependencies: finding them, copying them, and mending the copy. */
export async function* dependencyRows(world): AsyncGenerator<Row> {
  world.commit({ '.gitignore': 'node_modules/\n' });
  for (let n = 0; n < PACKAGES * FILES_EACH; n++) {
    world.write(`node_modules/p${n % PACKAGES}/${n % 3 ? 'lib' : '.'}/f${n}.js`, `exports.n = ${n};\n`.repeat(300));
  }
  const folder = new TaskFolder(await requireRepo(world.project), join(world.outside, 'task'));
  const plainCopy = join(world.outside, 'plain');

  async function ours() {
    await folder.create(world.git('rev-parse', 'HEAD').trim());
    const ms = await timeMs(() => equip(folder, []));
    must(join(folder.path, 'node_modules/p1/lib/f1.js'), existsSync);
    return ms;
  }
  function base() {
    rmSync(plainCopy, { recursive: true, force: true });
    const command = { file: 'cp', args: ['-a', join(world.project, 'node_modules'), plainCopy] };
    return timeMs(async () =>
      must(await capture(command, { env: world.env, timeoutMs: 600_000 }), ({ code }) => code === 0),
    );
  }
  yield {
    name: 'Bringing 20,000 dependency files into a folder, over `cp -a`',
    target: 1.5,
    ...(await compare(5, ours, base)),
  };
}

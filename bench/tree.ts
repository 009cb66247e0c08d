import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** Makes the project a repository of this many files, 50 in a folder, with its objects loose. */
export async function commitFiles(world, count: number): Promise<void> {
  for (let n = 0; n < count; n++) {
    const folder = join(world.project, `dir${Math.floor(n / 50)}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `file${n}.txt`), `Line ${n}\n`.repeat(40));
  }
  world.git('init', '-q');
  world.git('config', 'gc.auto', '0');
  world.commit({});
  // Git reads every file that is as new as its index.
  await sleep(2000);
  world.git('status');
}

import { join } from 'node:path';

/** Commits a submodule at `lib`, which holds a.txt. */
export function addSubmodule(world) {
  const origin = join(world.outside, 'lib');
  world.write(join(origin, 'a.txt'), 'lib\n');
  for (const args of [
    ['init', '-q'],
    ['add', '-A'],
    ['commit', '-qm', 'Lib'],
  ])
    world.git('-C', origin, ...args);
  world.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', origin, 'lib');
  world.git('commit', '-qm', 'Add lib');
}

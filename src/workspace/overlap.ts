import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { v4 as uuid } from 'uuid';
import { identify } from '../process/identity';
import { liveRivalsOf } from '../process/lock';

/**
 * Announces a writer to the others in this tree, in any server. The returned function withdraws it, and tells
 * whether another was there at any time.
 */
export function announceWriter(folder: string): () => boolean {
  const writers = join(folder, 'writers');
  mkdirSync(writers, { recursive: true });
  const own = join(writers, `${identify(process.pid)}+${uuid()}`);
  writeFileSync(own, '');
  for (const other of liveRivalsOf(own)) {
    for (const file of [own, other].filter(existsSync)) writeFileSync(file, 'overlapped');
  }
  return () => {
    const overlapped = existsSync(own) && readFileSync(own).length > 0;
    rmSync(own, { force: true });
    return overlapped;
  };
}

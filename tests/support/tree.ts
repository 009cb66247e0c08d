import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';

/** Every path under a folder with its mode and content, for exact comparison. */
export function treeOf(root, { skip = /^$/, folders = true } = {}, prefix = '') {
  const entries = readdirSync(join(root, prefix)).flatMap((name) => {
    const path = join(prefix, name);
    if (skip.test(path)) return [];
    const stats = lstatSync(join(root, path));
    if (stats.isSymbolicLink()) return [[path, `link to ${readlinkSync(join(root, path))}`]];
    if (stats.isDirectory()) {
      return [...(folders ? [[path, 'folder']] : []), ...Object.entries(treeOf(root, { skip, folders }, path))];
    }
    const hash = createHash('sha1')
      .update(readFileSync(join(root, path)))
      .digest('hex');
    return [[path, `${(stats.mode & 0o777).toString(8)} ${hash}`]];
  });
  return Object.fromEntries(entries);
}

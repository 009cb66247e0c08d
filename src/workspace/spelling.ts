import { readdirSync } from 'node:fs';
import { type BytePath, onDisk, showPath } from './git';

/** For comparing names as a file system that ignores case does. */
export const foldCase = (path: BytePath): string => showPath(path).normalize().toLowerCase();

/** Gives an existing path as it is really spelt, which differs only where the file system ignores case. */
export function spellingOnDisk(root: string): (path: BytePath) => BytePath {
  const listings = new Map<BytePath, { exact: Set<string>; byFolded: Map<string, BytePath> }>();
  function list(folder: BytePath) {
    const known = listings.get(folder);
    if (known) return known;
    const names = readdirSync(onDisk(root, folder), 'latin1');
    // macOS may list an accent in another form than git gives it, and that is no rename.
    const exact = new Set(names.map((name) => showPath(name).normalize()));
    const listing = { exact, byFolded: new Map(names.map((name) => [foldCase(name), name])) };
    listings.set(folder, listing);
    return listing;
  }
  return (path) => {
    let spelt = '';
    for (const name of path.split('/')) {
      const { exact, byFolded } = list(spelt);
      const real = exact.has(showPath(name).normalize()) ? name : (byFolded.get(foldCase(name)) ?? name);
      spelt = spelt ? `${spelt}/${real}` : real;
    }
    return spelt;
  };
}

import { readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';

const memorySchema = z.object({
  /** Tells when the set of files that git tracks in spite of its ignore rules may have changed. */
  rulesKey: z.string(),
  modes: z.array(z.tuple([z.string(), z.number()])),
  /** Paths to look at again whatever the index says. */
  recheck: z.array(z.string()),
  indexTimeMs: z.number(),
});

/** What one snapshot leaves for the next, besides its index. */
export type Memory = Omit<z.infer<typeof memorySchema>, 'indexTimeMs'>;

export const EMPTY_MEMORY: Memory = { rulesKey: '', modes: [], recheck: [] };

const cacheFile = (folder: string): string => join(folder, 'last-snapshot');

/** Unpacks the last snapshot's index to `index`. Both parts are in one file, so that servers cannot mix them. */
export function restoreCache(folder: string, index: string): Memory | undefined {
  try {
    const bytes = readFileSync(cacheFile(folder));
    const split = bytes.indexOf('\n');
    const { indexTimeMs, ...memory } = memorySchema.parse(JSON.parse(bytes.toString('utf8', 0, split)));
    writeFileSync(index, bytes.subarray(split + 1));
    // Git distrusts entries that are as new as the index, so the copy must be no newer.
    utimesSync(index, new Date(), new Date(indexTimeMs - 1));
    return memory;
  } catch {
    return undefined;
  }
}

export function saveCache(folder: string, index: string, memory: Memory): void {
  const draft = `${cacheFile(folder)}.${process.pid}`;
  try {
    const header = `${JSON.stringify({ ...memory, indexTimeMs: statSync(index).mtimeMs })}\n`;
    writeFileSync(draft, Buffer.concat([Buffer.from(header), readFileSync(index)]));
    // Renaming over a file makes ext4 flush to disk, and losing this cache costs only time.
    rmSync(cacheFile(folder), { force: true });
    renameSync(draft, cacheFile(folder));
  } catch {
    rmSync(draft, { force: true });
  }
}

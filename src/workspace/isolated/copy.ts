// Real copies, since a write goes through any kind of link to the user's own files.
import { lstatSync, mkdirSync, readdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { capture } from '../../process/capture';
import type { Move, Relocation } from './relocation';

const TIMEOUT_MS = 1_800_000;

/** The system's `cp` takes a third of Node's time. With these flags it clones files where the disk can. */
const CP_FLAGS: Partial<Record<NodeJS.Platform, string[]>> = {
  linux: ['-a', '--reflink=auto'],
  darwin: ['-c', '-R', '-p'],
};

/** Copies a file or a folder, and has each link in it lead where the original's does, or to the copy of that. */
export async function copyWithLinks({ from, to }: Move, relocation: Relocation): Promise<void> {
  mkdirSync(dirname(to), { recursive: true });
  // The second runs while the first is under way.
  const [, links] = await Promise.all([copy(from, to), Promise.resolve(from).then(linksIn)]);
  for (const link of links) {
    const copied = join(to, relative(from, link));
    const target = readlinkSync(link);
    const wanted = relocation.path(resolve(dirname(link), target));
    if (resolve(dirname(copied), target) === wanted) continue;
    rmSync(copied);
    symlinkSync(wanted, copied, 'junction');
  }
}

async function copy(from: string, to: string): Promise<void> {
  const flags = CP_FLAGS[process.platform];
  if (!flags) return cp(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
  const command = { file: 'cp', args: [...flags, from, to] };
  const { code, stderr } = await capture(command, { env: { PATH: `/bin:${process.env.PATH}` }, timeoutMs: TIMEOUT_MS });
  if (code !== 0) throw new Error(stderr.split('\n', 1)[0]);
}

function linksIn(path: string): string[] {
  const links: string[] = [];
  const folders = lstatSync(path).isDirectory() ? [path] : [];
  for (const folder of folders) {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (entry.isSymbolicLink()) links.push(join(folder, entry.name));
      else if (entry.isDirectory()) folders.push(join(folder, entry.name));
    }
  }
  return links;
}

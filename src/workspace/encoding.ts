import { isUtf8 } from 'node:buffer';
import { type BytePath, type Git, runGit, showPaths, splitNul } from './git';
import type { Span } from './meter';

const REPLACEMENT = '\ufffd';
const MAX_NAMED = 10;

/** Files in another encoding, such as GBK, that a tool has read as UTF-8 and written back with U+FFFD for their text. */
export async function garbledWarnings(git: Git, { before, after }: Pick<Span, 'before' | 'after'>): Promise<string[]> {
  if (before === after) return [];
  const search = ['diff-tree', '-r', '-z', '--no-renames', '--diff-filter=M', `-S${REPLACEMENT}`, before, after];
  const fields = splitNul(await runGit(git, search));
  const garbled: BytePath[] = [];
  for (let at = 0; at < fields.length && garbled.length < MAX_NAMED; at += 2) {
    const [, , oldId = '', newId = ''] = (fields[at] ?? '').split(' ');
    const [was, is] = await Promise.all([
      runGit(git, ['cat-file', 'blob', oldId]),
      runGit(git, ['cat-file', 'blob', newId]),
    ]);
    if (!isUtf8(was) && is.includes(REPLACEMENT)) garbled.push(fields[at + 1] ?? '');
  }
  if (garbled.length === 0) return [];
  return [
    `Text that is not UTF-8 was turned into U+FFFD, and lost, in: ${showPaths(garbled)}. Undo or revise the work.`,
  ];
}

import { readFileSync, realpathSync } from 'node:fs';
import { isatty } from 'node:tty';
import * as z from 'zod';

const input = z.object({ cwd: z.string() });

/** The folder of the host's session, which it names on stdin. By hand, it is the current one. */
export function hostFolder(): string {
  const text = isatty(0) ? '' : readFileSync(0, 'utf8').trim();
  return realpathSync.native(text ? input.parse(JSON.parse(text)).cwd : process.cwd());
}

import { createHash } from 'node:crypto';
import { shorten } from '../base/text';
import type { Symptom, VerifyResult } from '../board/evidence';

/** What differs between two runs of one failure: durations, times, addresses, ports, pids and temp names. */
const INCIDENTAL =
  /\d+(?:\.\d+)? ?(?:[nµum]?s|seconds?)\b|duration_ms:? [\d.]+|\d\d[:_]\d\d[:_]\d\d[\d._Z]*|0x[0-9a-f]+|(?<=localhost|127\.0\.0\.1|node):\d+|(?<=' )\(\d+\)|\/(?:tmp|var\/folders)\/\S+|(?<=-)[0-9a-f]{16}\b|\[[^\]]*\d+%\]/g;
/** Only the first run in a folder builds. */
const PROGRESS = /^(?:Compiling|Finished|Blocking|Downloading|Downloaded|Locking|Updating|go: downloading)\b/;
/** The output is cut at a length, so its first lines depend on that of the paths in it. */
const COMPARED_LINES = 30;

/** A shell's codes for a command that is missing or may not be run, and `cmd.exe`'s. */
const CANNOT_START = [126, 127, 9009];
const NOTHING_TO_RUN =
  /Missing script: .+|ERR_PNPM_NO_SCRIPT.+|^\S*python[\d.]*: (?:No module named|can't open file) .+|^sh: \d+: (?:\.: )?cannot open .+|^make: \*\*\* No rule to make target '\w+'\. .*|.+ is not recognized as an internal.*/;

/** What tells one failure from another. `roots` are the folders in which it may have run. */
export function symptomOf({ exit_code, output = '' }: VerifyResult, roots: string[]): Symptom {
  const portable = roots.reduce((text, root) => text.replaceAll(root, '.'), output);
  const lines = portable
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => !PROGRESS.test(line));
  // Tests that run side by side report in any order.
  const steady = lines
    .slice(-COMPARED_LINES)
    .map((line) => line.replace(INCIDENTAL, ''))
    .sort();
  const signature = createHash('sha256')
    .update([exit_code, ...steady].join('\n'))
    .digest('hex')
    .slice(0, 16);

  const missing = CANNOT_START.includes(exit_code ?? 0)
    ? (lines.findLast((line) => /not found|No such file|Permission denied/i.test(line)) ?? `exit code ${exit_code}`)
    : lines.map((line) => NOTHING_TO_RUN.exec(line)?.[0]).find(Boolean);
  return { signature, startFault: missing && shorten(missing, 200) };
}

import type { Failure } from '../../base/failure';
import type { Exit } from '../../process/start';
import { lineTooLong, RUN_BY_HAND } from '../service-errors';
import type { OutputReader } from './adapter';
import type { OutputLog } from './output';

/** Why a process has failed, or undefined when it has not. The terminal event decides. */
export function judgeProcess(cli: string, reader: OutputReader, output: OutputLog, exit: Exit): Failure | undefined {
  if (output.end && !output.end.failure) return undefined;
  const stderr = output.lastStderr.lines;
  return reader.explain(exit, stderr.join('\n'), output.end?.failure) ?? judgeExit(cli, output, exit, stderr.at(-1));
}

export function judgeExit(cli: string, output: OutputLog, exit: Exit, lastWords = ''): Failure {
  const kind = 'subprocess_error';
  if (exit.startError) return { kind, message: `${cli} could not start: ${exit.startError}`, suggestion: RUN_BY_HAND };
  // Shells, and these CLIs, report SIGTERM as 128 + 15.
  const signal = exit.signal ?? (exit.code === 143 ? 'SIGTERM' : undefined);
  if (signal) {
    return { kind, message: `${cli} was killed by ${signal}.`, suggestion: 'If nobody stopped it, check free memory.' };
  }
  if (output.retrying) return output.retrying;
  if (output.oversizedLines > 0) return lineTooLong(cli);
  if (output.undecodedLines > 0 && (exit.code === 0 || output.undecodedLines === output.rawLines) && !lastWords) {
    return { kind: 'json_decode', message: `${cli} printed lines that are not JSON events.`, suggestion: RUN_BY_HAND };
  }
  const message = `${cli} exited with code ${exit.code} before it finished its turn. ${lastWords}`.trim();
  return { kind, message, suggestion: RUN_BY_HAND };
}

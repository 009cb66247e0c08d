import type { Failure } from '../base/failure';
import type { Exit } from '../process/start';
import type { OutputReader } from './adapter';
import type { OutputLog } from './output';
import type { TurnState } from './turn-state';

const UPDATE = 'Run the CLI by hand to see why, and check that it is up to date.';

/** Why a process that we did not cut short has failed, or undefined when it has not. The terminal event decides. */
export function judgeAttempt(
  cli: string,
  reader: OutputReader,
  state: TurnState,
  output: OutputLog,
  exit: Exit,
): Failure | undefined {
  const { verdict } = state;
  if (verdict?.gaveUp) return verdict.failure;
  if (verdict && !verdict.failure) return judgeAnswer(cli, state, output);
  const stderr = output.lastStderr.lines;
  return (
    reader.explain(exit, stderr.join('\n'), verdict?.failure) ?? judgeExit(cli, state, output, exit, stderr.at(-1))
  );
}

function judgeAnswer(cli: string, state: TurnState, output: OutputLog): Failure | undefined {
  if (!state.answer.trim()) {
    if (output.oversizedLines > 0) return tooLong(cli);
    const suggestion = 'Ask again in the same session.';
    return {
      kind: 'empty_result',
      message: `${cli} finished without an answer.`,
      suggestion,
      transient: !state.usedTool,
    };
  }
  if (state.sessionId) return undefined;
  return { kind: 'protocol_missing_session', message: `${cli} gave no session id.`, suggestion: UPDATE };
}

function judgeExit(cli: string, state: TurnState, output: OutputLog, exit: Exit, lastWords = ''): Failure {
  const kind = 'subprocess_error';
  if (exit.startError) return { kind, message: `${cli} could not start: ${exit.startError}`, suggestion: UPDATE };
  // Shells, and these CLIs, report SIGTERM as 128 + 15.
  const signal = exit.signal ?? (exit.code === 143 ? 'SIGTERM' : undefined);
  if (signal) {
    return { kind, message: `${cli} was killed by ${signal}.`, suggestion: 'If nobody stopped it, check free memory.' };
  }
  if (state.notice) return state.notice.failure;
  if (output.oversizedLines > 0) return tooLong(cli);
  if (output.undecodedLines > 0 && (exit.code === 0 || output.undecodedLines === output.rawLines) && !lastWords) {
    return { kind: 'json_decode', message: `${cli} printed lines that are not JSON events.`, suggestion: UPDATE };
  }
  const message = `${cli} exited with code ${exit.code} before it finished its turn. ${lastWords}`.trim();
  return { kind, message, suggestion: UPDATE };
}

function tooLong(cli: string): Failure {
  const suggestion = 'Ask for a shorter answer, or for it to be written to a file.';
  return { kind: 'json_decode', message: `${cli} printed a line above the limit of 8 MiB.`, suggestion };
}

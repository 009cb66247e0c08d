import type { Failure } from '../agents/failure';
import type { AgentName } from '../agents/registry';
import { countLines, shorten } from '../agents/text';
import type { TurnOutcome } from '../agents/turn';
import type { SandboxLevel } from '../config/schema';
import { saveRunFile } from '../store/run-files';
import type { DirectArguments } from './direct-input';
import { cutMiddle, fits, largestThatFits } from './fit';
import { failureReply } from './reply';
import type { Reply } from './tool';

export interface CallRecord {
  agent: AgentName;
  args: DirectArguments;
  runId: string;
  startedAt: Date;
  sandbox: SandboxLevel | undefined;
  warnings: string[];
  messages: { first: unknown[]; count: number; file?: string };
}

/** The reply, within its size. The answer gets room before the events do, and what is cut goes to a file. */
export function directReply(call: CallRecord, outcome: TurnOutcome): Reply {
  const { args, messages } = call;
  const { failure, answer } = outcome;
  const warnings = [...new Set([...call.warnings, ...outcome.warnings])];
  const head = failure ? failureReply(call.agent, failure) : { success: true, tool: call.agent };
  const base: Reply = {
    ...head,
    SESSION_ID: outcome.sessionId,
    result: answer || undefined,
    duration: formatDuration(Date.now() - call.startedAt.getTime()),
    warnings: warnings.length > 0 ? warnings : undefined,
    ...(failure && { error_detail: errorDetail(failure, args, outcome) }),
    metrics: args.return_metrics ? metricsOf(call, outcome) : undefined,
  };
  const withMessages = (reply: Reply, count: number): Reply =>
    args.return_all_messages
      ? {
          ...reply,
          all_messages: messages.first.slice(0, count),
          messages_file: count < messages.count ? messages.file : undefined,
        }
      : reply;

  if (fits(withMessages(base, 0))) return largestThatFits(messages.first.length, (count) => withMessages(base, count));
  const result_file = saveRunFile(call.runId, 'result.md', answer);
  return largestThatFits(answer.length, (chars) =>
    withMessages({ ...base, result: cutMiddle(answer, chars), result_file }, 0),
  );
}

function errorDetail(failure: Failure, args: DirectArguments, outcome: TurnOutcome): object {
  return {
    message: shorten(failure.message, 1000),
    exit_code: outcome.exitCode,
    last_lines: outcome.lastLines.length > 0 ? lastThatFit(outcome.lastLines, 3500) : undefined,
    suggestion: failure.suggestion,
    idle_timeout_s: failure.kind === 'idle_timeout' ? args.timeout : undefined,
    max_duration_s: failure.kind === 'timeout' ? args.max_duration : undefined,
    retries: outcome.retries || undefined,
    json_decode_errors: outcome.undecodedLines || undefined,
  };
}

function lastThatFit(lines: string[], maxChars: number): string[] {
  return JSON.stringify(lines).length <= maxChars ? lines : lastThatFit(lines.slice(1), maxChars);
}

export function metricsOf({ agent, args, startedAt, sandbox }: CallRecord, outcome: TurnOutcome): object {
  const endedAt = new Date();
  return {
    ts_start: startedAt.toISOString(),
    ts_end: endedAt.toISOString(),
    duration_ms: endedAt.getTime() - startedAt.getTime(),
    tool: agent,
    sandbox: sandbox ?? null,
    success: !outcome.failure,
    error_kind: outcome.failure?.kind ?? null,
    retries: outcome.retries,
    exit_code: outcome.exitCode ?? null,
    prompt_chars: args.PROMPT.length,
    prompt_lines: countLines(args.PROMPT),
    result_chars: outcome.answer.length,
    result_lines: countLines(outcome.answer),
    raw_output_lines: outcome.rawLines,
    json_decode_errors: outcome.undecodedLines,
  };
}

function formatDuration(durationMs: number): string {
  const seconds = Math.floor(durationMs / 1000);
  return `${Math.floor(seconds / 60)}m${seconds % 60}s`;
}

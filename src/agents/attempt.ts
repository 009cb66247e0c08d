import { abortFailure, type Failure } from '../base/failure';
import type { Redact } from '../base/redact';
import { shorten } from '../base/text';
import { startTimer, unlessAborted, within } from '../base/timers';
import { agentSettings, type Config } from '../config/schema';
import { type Exit, startProcess } from '../process/start';
import type { StopSignal, TreeRoot } from '../process/tree';
import type { Adapter, AgentEvent, Launch, TurnRequest } from './adapter';
import { judgeAttempt } from './judge';
import { OutputLog } from './output';
import { TurnState } from './turn-state';
import { priceTokens, type Usage } from './usage';

/** How long a CLI may take to exit after its terminal event. After a failure, its exit code is worth waiting for. */
const LINGER_MS = { success: 500, failure: 2000 };

export interface TurnContext {
  config: Config;
  redact: Redact;
  /** Aborts on a cancel, or with a `TimeLimit`. */
  signal: AbortSignal;
  /** What the agent is doing now, in a line. */
  onActivity(text: string): void;
  onRecord(json: string): void;
  /** A process has started, which a later owner may have to stop. */
  onSpawn?(root: TreeRoot, stopSignal: StopSignal): void;
  /** The session has its id, which is worth keeping in case we are killed. */
  onSession?(id: string): void;
}

/** The outcome of one process. */
export interface Attempt {
  failure?: Failure;
  /** The final answer or, after a failure, as much as was said. */
  answer: string;
  /** Present only where the session can be resumed. */
  sessionId?: string;
  usedTool: boolean;
  toolResults: { worked: number; failed: number };
  usage?: Usage;
  warnings: string[];
  exitCode?: number;
  lastLines: string[];
  rawLines: number;
  undecodedLines: number;
}

export function failedAttempt(failure: Failure | undefined): Attempt {
  const output = { answer: '', warnings: [], lastLines: [], rawLines: 0, undecodedLines: 0 };
  return { failure, usedTool: false, toolResults: { worked: 0, failed: 0 }, ...output };
}

/** Runs the CLI once. When this returns, its whole process tree is gone. */
export async function runAttempt(
  adapter: Adapter,
  request: TurnRequest,
  launch: Launch,
  context: TurnContext,
): Promise<Attempt> {
  const reader = adapter.reader(request);
  const state = new TurnState(request.sessionId);
  let wake: (reason: 'verdict' | 'idle') => void = () => {};
  const woken = new Promise<'verdict' | 'idle'>((resolve) => {
    wake = resolve;
  });
  // A tool's end is a sign of life, and restarts this timer.
  const idleTimer = startTimer(request.idleMs, () => state.isRunningTool || wake('idle'));

  function onEvent(event: AgentEvent): void {
    if (state.apply(event, performance.now())) idleTimer.refresh();
    if (event.type === 'session' && state.sessionId) context.onSession?.(state.sessionId);
    const activity = describeActivity(event);
    if (activity) context.onActivity(shorten(context.redact(activity), 120).replace(/\s+/g, ' '));
    if (state.verdict) wake('verdict');
  }

  const output = new OutputLog(reader, { redact: context.redact, onRecord: context.onRecord, onEvent });
  const child = startProcess({ ...launch, cwd: request.cwd, stdout: output.stdout, stderr: output.stderr });
  if (child.root) context.onSpawn?.(child.root, adapter.stopSignal);
  const ending = await unlessAborted(context.signal, Promise.race([woken, child.exited]));

  let stoppedFor: Failure | undefined;
  if (ending === 'idle') stoppedFor = idleFailure(request.idleMs, state.notice?.failure);
  else if (!ending && !state.verdict) stoppedFor = withNotice(abortFailure(context.signal), state.notice?.failure);
  else if (state.verdict && !state.verdict.gaveUp) {
    await unlessAborted(context.signal, within(LINGER_MS[state.verdict.failure ? 'failure' : 'success'], child.exited));
  }
  const exit: Exit = await child.stop(adapter.stopSignal);
  clearTimeout(idleTimer);
  output.flush();

  const failure = stoppedFor ?? judgeAttempt(adapter.cli, reader, state, output, exit);
  const pricing = adapter.pricing
    ? adapter.pricing(request, context.config)
    : agentSettings(context.config, adapter.name);
  const completed = !stoppedFor && state.verdict !== undefined && !state.verdict.failure;
  const canResume = adapter.canResume({ isNewSession: !request.sessionId, completed, usedTool: state.usedTool });
  return {
    failure,
    answer: context.redact(failure ? state.partialAnswer : state.answer),
    sessionId: canResume ? state.sessionId : undefined,
    usedTool: state.usedTool,
    toolResults: state.toolResults,
    usage: priceTokens(state.tokens, state.model, request.model, pricing),
    warnings: [...(launch.warnings ?? []), ...state.warnings].map((text) => shorten(context.redact(text), 300)),
    exitCode: exit.code,
    lastLines: output.lastLines.lines,
    rawLines: output.rawLines,
    undecodedLines: output.undecodedLines,
  };
}

function describeActivity(event: AgentEvent): string | undefined {
  if (event.type === 'tool_start') return event.label;
  if (event.type === 'notice') return `Retrying: ${event.failure.message}`;
  if (event.type === 'session' || event.type === 'tool_end') return 'Thinking';
  return event.type === 'message' || event.type === 'delta' ? 'Answering' : undefined;
}

function idleFailure(idleMs: number, notice: Failure | undefined): Failure {
  const message = `No sign of life for ${idleMs / 1000} s.`;
  const suggestion = 'Try again, or raise timeout if the model is slow to start.';
  return withNotice({ kind: 'idle_timeout', message, suggestion, transient: !notice }, notice);
}

/** A CLI that was retrying when its time ran out has told us the real cause. */
function withNotice(failure: Failure, notice: Failure | undefined): Failure {
  if (!notice) return failure;
  const message = `${failure.message} The CLI was retrying: ${notice.message}`;
  return { ...failure, message, suggestion: notice.suggestion, cause: notice.cause };
}

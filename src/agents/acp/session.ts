import * as z from 'zod';
import { type Failure, FailureError, isFailure } from '../../base/failure';
import { unlessAborted, within } from '../../base/timers';
import { createRedactor } from '../../config/secrets';
import { noDiagnostics, type Outcome, type Session, type SessionOptions, type Turn } from '../agent';
import type { AgentEvent } from '../events';
import type { OutputReader } from '../one-shot/adapter';
import { judgeExit } from '../one-shot/judge';
import { OutputLog } from '../one-shot/output';
import { truncateFields, watchSandbox } from '../one-shot/translate';
import { RUN_BY_HAND } from '../service-errors';
import { subtractTokens } from '../usage';
import { noSandbox } from './confinement';
import type { Connection } from './connection';
import { fromEnding, fromRequestError } from './errors';
import type { AgentProcess } from './processes';
import { acquire, offerToKeep, pidsOf } from './processes';
import type { AcpProgram } from './program';
import { openSession, sendPrompt } from './requests';
import { UpdateReader } from './updates';

const CANCEL_MS = 700;
const MAX_ENDING_CHARS = 4000;

/** One turn with an agent that speaks the Agent Client Protocol. Its process is kept for the next, where that is safe. */
export class AcpSession implements Session {
  private readonly cancelled = new AbortController();
  private outcome: Promise<Outcome> | undefined;
  /** What is said while a session loads is its past. */
  private isPrompting = false;
  private hasCounted = false;
  private ending = '';

  constructor(
    private readonly program: AcpProgram,
    private readonly options: SessionOptions,
  ) {}

  prompt(turn: Turn, onEvent: (event: AgentEvent) => void): Promise<Outcome> {
    this.outcome = this.takeTurn(turn, onEvent);
    return this.outcome;
  }

  async cancel(): Promise<void> {
    this.cancelled.abort();
    await this.outcome?.catch(() => {}); // Whoever prompted hears of that.
  }

  close(): Promise<void> {
    return this.cancel();
  }

  private async takeTurn({ prompt }: Turn, onEvent: (event: AgentEvent) => void): Promise<Outcome> {
    const { program, options } = this;
    const process = await acquire(program, options);
    if (isFailure(process)) return { failure: process, canResume: false, warnings: [], diagnostics: noDiagnostics() };
    const { connection } = process;
    const output = this.listen(connection, onEvent);
    if (connection.child.root) options.onSpawn?.(connection.child.root, 'SIGKILL');

    const conversation = this.converse(
      process,
      options.sessionId ? prompt : connection.launch.preamble + prompt,
      onEvent,
    ).catch((error: unknown) => explain(program.name, error, connection, output));
    await unlessAborted(this.cancelled.signal, conversation);
    const failure = this.cancelled.signal.aborted ? await interrupt(process, conversation) : await conversation;
    const exit = !failure && (await offerToKeep(program, process, options)) ? {} : await connection.stop();
    output.flush();
    connection.output = undefined;
    const suggestion = `Have the user log in to ${program.name} in a terminal, or put its key in env under [agents.${program.name}].`;
    return {
      failure: failure?.kind === 'auth_required' ? { ...failure, suggestion } : failure,
      canResume: options.sessionId !== undefined || !failure || output.usedTool,
      warnings: connection.launch.warnings ?? [],
      diagnostics: output.diagnostics(exit),
    };
  }

  private async converse(
    process: AgentProcess,
    text: string,
    onEvent: (event: AgentEvent) => void,
  ): Promise<Failure | undefined> {
    const { name, profile } = this.program;
    const { connection } = process;
    process.opened ??= { sessionId: await openSession(connection, name, this.options), pids: pidsOf(connection) };
    onEvent({ type: 'session', id: process.opened.sessionId });
    this.isPrompting = true;
    const { stopReason, usage } = await sendPrompt(connection, process.opened.sessionId, text);
    if (usage && !this.hasCounted) onEvent({ type: 'usage', tokens: subtractTokens(usage, process.reported) });
    if (profile?.reportsRunningTotal) process.reported = usage;
    return profile?.endings?.[stopReason] ?? fromEnding(name, stopReason, this.ending);
  }

  private listen(connection: Connection, onEvent: (event: AgentEvent) => void): OutputLog {
    const { program, options } = this;
    const updates = new UpdateReader(watchSandbox(options.sandbox));
    const reader: OutputReader = {
      event: (json) => {
        connection.receive(json);
        return this.isPrompting ? updates.read(json) : [];
      },
      stderr: (line) => program.profile?.stderr?.(line),
      record: (json) => (this.isPrompting ? withoutToolOutput(json) : undefined),
      explain: () => undefined,
    };
    connection.output = new OutputLog(reader, {
      redact: createRedactor(program.config),
      onRecord: (json) => options.onRecord?.(json),
      onEvent: (event) => {
        this.hasCounted ||= event.type === 'usage';
        if (event.type === 'tool_start') this.ending = '';
        if (event.type === 'delta' && this.ending.length < MAX_ENDING_CHARS) this.ending += event.text;
        onEvent(event);
      },
    });
    return connection.output;
  }
}

/** Gives the agent a moment to end its turn itself, and so to save its session. */
async function interrupt({ connection, opened }: AgentProcess, conversation: Promise<unknown>): Promise<Failure> {
  if (opened)
    await within(
      CANCEL_MS,
      Promise.all([connection.notify('session/cancel', { sessionId: opened.sessionId }), conversation]),
    );
  return { kind: 'cancelled', message: 'The turn was stopped.' };
}

async function explain(name: string, error: unknown, connection: Connection, output: OutputLog): Promise<Failure> {
  if (error instanceof FailureError) return error.failure;
  if (error instanceof z.ZodError)
    return { kind: 'json_decode', message: `${name} does not keep to the protocol.`, suggestion: RUN_BY_HAND };
  const refused = fromRequestError(error);
  if (refused) return refused;
  const exit = await connection.stop();
  const lastWords = output.lastStderr.lines.at(-1) ?? '';
  return lastWords.startsWith('bwrap: ') ? noSandbox(name, lastWords) : judgeExit(name, output, exit, lastWords);
}

/** A piece of a message loses its text too, since the transcript joins those. */
function withoutToolOutput(json: unknown): unknown {
  const { params } = json as { params?: { update?: unknown } | null };
  return params?.update ? { update: truncateFields(params.update, 'content', 'rawOutput') } : json;
}

import { v7 as uuid } from 'uuid';
import type { TurnRequest } from '../agents/adapter';
import { failedAttempt } from '../agents/attempt';
import type { Failure } from '../agents/failure';
import { resolveFolder, resolveImage } from '../agents/paths';
import { ADAPTERS, type AgentName } from '../agents/registry';
import { runTurn, type TurnOutcome } from '../agents/turn';
import { loadConfig } from '../config/load';
import type { Config } from '../config/schema';
import { createRedactor } from '../config/secrets';
import { withTimeLimit } from '../process/timers';
import { Transcript } from '../store/run-files';
import type { DirectArguments } from './direct-input';
import { type CallRecord, directReply, metricsOf } from './direct-reply';
import { MAX_REPLY_CHARS } from './fit';
import type { CallContext, Reply } from './tool';

/** What a tool's own parameters add to the request. */
export type Particulars = (config: Config) => Pick<TurnRequest, 'sandbox'> & Partial<TurnRequest>;

const toMs = (seconds: number): number => (seconds === 0 ? Number.POSITIVE_INFINITY : seconds * 1000);
const refused = (failure: Failure): TurnOutcome => ({ ...failedAttempt(failure), retries: 0 });

export async function callAgent(
  agent: AgentName,
  args: DirectArguments,
  context: CallContext,
  particulars: Particulars,
): Promise<Reply> {
  const call: CallRecord = {
    agent,
    args,
    runId: uuid(),
    startedAt: new Date(),
    sandbox: args.sandbox,
    warnings: [...context.warnings],
    messages: { first: [], count: 0 },
  };
  const outcome = await perform(call, context, particulars);
  if (args.log_metrics) process.stderr.write(`${JSON.stringify(metricsOf(call, outcome))}\n`);
  return directReply(call, outcome);
}

async function perform(call: CallRecord, context: CallContext, particulars: Particulars): Promise<TurnOutcome> {
  const { args, messages } = call;
  const loaded = loadConfig();
  if ('error' in loaded) return refused({ kind: 'config_error', message: loaded.error });
  const { config } = loaded;
  call.warnings.push(...loaded.warnings);
  const own = particulars(config);
  call.sandbox = own.sandbox;
  const cwd = resolveFolder(args.cd);
  if (typeof cwd !== 'string') return refused(cwd);

  const request: TurnRequest = {
    prompt: args.PROMPT,
    cwd,
    shell: true,
    sessionId: args.SESSION_ID.trim().toLowerCase() || undefined,
    model: args.model.trim(),
    idleMs: toMs(args.timeout),
    maxRetries: args.max_retries,
    ...own,
    images: own.images?.map((path) => resolveImage(path, cwd)),
  };
  const transcript = new Transcript(call.runId);
  let keptChars = 0;
  function onRecord(json: string): void {
    transcript.append(json);
    messages.count++;
    keptChars += json.length;
    if (args.return_all_messages && keptChars <= MAX_REPLY_CHARS) messages.first.push(JSON.parse(json));
  }
  try {
    return await withTimeLimit(toMs(args.max_duration), context.signal, (signal) =>
      runTurn(ADAPTERS[call.agent], request, {
        config,
        signal,
        onRecord,
        redact: createRedactor(config),
        onActivity: context.onActivity,
      }),
    );
  } finally {
    transcript.close();
    messages.file = transcript.path;
  }
}

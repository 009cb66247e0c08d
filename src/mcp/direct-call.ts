import { loadConfig } from '../agents/config';
import type { AgentName } from '../agents/one-shot/adapters';
import { resolveFolder, resolveImage } from '../agents/paths';
import { backendAgent, findAgent } from '../agents/registry';
import { refusedTurn, type TurnRequest } from '../agents/request';
import { resolveSessionId } from '../agents/session-ids';
import { type Failure, invalidInput, isFailure } from '../base/failure';
import { withTimeLimit } from '../base/timers';
import { parseScope } from '../board/scope';
import type { Config } from '../config/schema';
import { createRedactor } from '../config/secrets';
import { checkJob, type Job, type JobResult } from '../delegate/job';
import { Transcript } from '../store/run-files';
import { runRecordedJob } from '../team/direct';
import { newRunId } from '../team/project';
import type { DirectArguments } from './direct-input';
import { type CallRecord, directReply, metricsOf } from './direct-reply';
import { MAX_REPLY_CHARS } from './fit';
import type { CallContext, Reply } from './tool';

/** What a tool's own parameters add to the request. */
export type Particulars = (
  config: Config,
) => Pick<TurnRequest, 'sandbox' | 'shell'> & Partial<TurnRequest> & { backend?: string };

const toMs = (seconds: number): number => (seconds === 0 ? Number.POSITIVE_INFINITY : seconds * 1000);

export async function callAgent(
  agent: AgentName,
  args: DirectArguments,
  context: CallContext,
  particulars: Particulars,
): Promise<Reply> {
  const call: CallRecord = {
    agent,
    args,
    runId: newRunId(),
    isRecorded: false,
    startedAt: new Date(),
    sandbox: args.sandbox,
    warnings: [...context.warnings],
    messages: { first: [], count: 0 },
  };
  const result = await perform(call, context, particulars);
  if (args.log_metrics) process.stderr.write(`${JSON.stringify(metricsOf(call, result))}\n`);
  return directReply(call, result);
}

async function perform(call: CallRecord, context: CallContext, particulars: Particulars): Promise<JobResult> {
  const { args, messages } = call;
  const loaded = loadConfig();
  if ('error' in loaded) return refusedTurn({ kind: 'config_error', message: loaded.error });
  const { config } = loaded;
  call.warnings.push(...loaded.warnings);
  const own = { ...particulars(config), ...(args.review?.trim() && { sandbox: 'read-only' as const }) };
  call.sandbox = own.sandbox;
  const job = toJob(call, own, config);
  if (isFailure(job)) return refusedTurn(job);
  const refusal = checkJob(job, config);
  if (refusal) return refusedTurn(refusal);

  const transcript = new Transcript(call.runId);
  let keptChars = 0;
  function onRecord(json: string): void {
    transcript.append(json);
    messages.count++;
    keptChars += json.length;
    if (args.return_all_messages && keptChars <= MAX_REPLY_CHARS) messages.first.push(JSON.parse(json));
  }
  const result = await withTimeLimit(toMs(args.max_duration), context.signal, (signal) =>
    runRecordedJob(job, { config, signal, onRecord, redact: createRedactor(config), onActivity: context.onActivity }),
  ).finally(() => transcript.close());
  messages.file = transcript.path;
  call.isRecorded = result.isRecorded;
  return result;
}

function toJob({ agent: tool, args, runId }: CallRecord, own: ReturnType<Particulars>, config: Config): Job | Failure {
  const cwd = resolveFolder(args.cd);
  if (typeof cwd !== 'string') return cwd;
  const parsed = parseScope(args.write_scope, cwd, args.cd);
  if ('error' in parsed) return invalidInput(parsed.error);
  const agent = own.backend ? backendAgent(config, own.backend) : findAgent(config, tool);
  if (isFailure(agent)) return agent;
  const sessionId = args.SESSION_ID.trim() ? resolveSessionId(args.SESSION_ID.trim()) : undefined;
  if (typeof sessionId === 'object') return sessionId;
  const request: TurnRequest = {
    prompt: args.PROMPT,
    cwd,
    sessionId,
    idleAdvice: 'Try again, or raise timeout if the model is slow to start.',
    model: args.model.trim(),
    idleMs: toMs(args.timeout),
    maxRetries: args.max_retries,
    ...own,
    images: own.images?.map((path) => resolveImage(path, cwd)),
  };
  const checks = { verify: args.verify?.trim(), maxFixRounds: args.max_fix_rounds, review: args.review?.trim() };
  return { runId, agent, request, lang: 'en', scope: parsed.scope, ...checks };
}

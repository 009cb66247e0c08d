import * as z from 'zod';
import type { Failure } from '../../../base/failure';
import { SANDBOX_INSTALL_ADVICE } from '../../../base/sandbox-advice';
import type { AgentEvent, Tokens } from '../../events';
import { apiFailure, sessionNotFound } from '../../service-errors';
import { modelEvent, tokenCount } from '../../usage';
import type { Invocation, OutputReader } from '../adapter';
import { describeTool, truncateFields, watchSandbox } from '../translate';

const block = z.looseObject({
  type: z.string(),
  text: z.string().optional(),
  id: z.string().optional(),
  name: z.string().optional(),
  input: z.record(z.string(), z.unknown()).optional().catch(undefined),
  tool_use_id: z.string().optional(),
  is_error: z.boolean().optional(),
});

const message = z.looseObject({ content: z.array(block).catch([]), model: z.string().optional() });

const usage = z
  .object({
    input_tokens: tokenCount,
    cache_creation_input_tokens: tokenCount,
    cache_read_input_tokens: tokenCount,
    output_tokens: tokenCount,
  })
  .transform(
    (counts): Tokens => ({
      input: counts.input_tokens + counts.cache_creation_input_tokens + counts.cache_read_input_tokens,
      cached: counts.cache_read_input_tokens,
      output: counts.output_tokens,
    }),
  )
  .optional()
  .catch(undefined);

const streamEvent = z.object({
  type: z.literal('stream_event'),
  event: z.object({ usage, message: z.object({ usage }).optional() }).catch({ usage: undefined }),
});

const userEvent = z.looseObject({ type: z.literal('user'), message });

const resultEvent = z.object({
  type: z.literal('result'),
  is_error: z.boolean().optional(),
  subtype: z.string().optional(),
  result: z.string().nullish(),
  errors: z.array(z.string()).catch([]),
  api_error_status: z.number().nullish(),
  terminal_reason: z.string().nullish(),
  session_id: z.string().optional(),
  // For this turn alone, unlike modelUsage and the cost.
  usage,
  permission_denials: z.array(z.object({ tool_name: z.string() })).catch([]),
});

const systemEvent = z.object({
  type: z.literal('system'),
  subtype: z.string(),
  session_id: z.string().optional(),
  error_status: z.number().nullish(),
});

const claudeEvent = z.discriminatedUnion('type', [
  systemEvent,
  userEvent,
  resultEvent,
  z.object({ type: z.literal('assistant'), message, error: z.string().nullish() }),
  streamEvent,
  z.object({ type: z.literal('tool_progress') }),
]);

export function claudeReader({ sandbox }: Pick<Invocation, 'sandbox'>): OutputReader {
  const warningsIn = watchSandbox(sandbox);
  const event = (json: unknown): AgentEvent[] => [...translate(json), ...warningsIn(commandOutputIn(json))];
  return { event, stderr: () => undefined, record, explain: (_exit, _stderr, reported) => reported };
}

/** A file's content comes with line numbers, and is no command's output. */
function commandOutputIn(json: unknown): string {
  if ((json as { type?: unknown }).type !== 'user') return '';
  const results = userEvent.safeParse(json).data?.message.content ?? [];
  return results
    .flatMap(({ content }) => (typeof content === 'string' && !/^\s*\d+[\t→]/.test(content) ? content : []))
    .join('\n');
}

function translate(json: unknown): AgentEvent[] {
  const event = claudeEvent.safeParse(json).data;
  switch (event?.type) {
    case undefined:
      return [];
    case 'system':
      return fromSystem(event);
    case 'assistant':
      // An API error also arrives dressed as a message.
      if (event.error) return [];
      return [...modelEvent(event.message.model), ...event.message.content.flatMap(fromBlock)];
    case 'user':
      return event.message.content.filter(({ type }) => type === 'tool_result').flatMap(fromBlock);
    case 'result':
      return [...(event.usage ? [{ type: 'usage_total', tokens: event.usage } as const] : []), ...fromResult(event)];
    case 'stream_event':
      return [fromStream(event)];
    default:
      return [{ type: 'alive' }];
  }
}

function fromSystem({ subtype, session_id, error_status }: z.infer<typeof systemEvent>): AgentEvent[] {
  if (subtype === 'init' && session_id) return [{ type: 'session', id: session_id }];
  if (subtype !== 'api_retry') return [];
  const failure = error_status
    ? apiFailure(`The backend answered HTTP ${error_status}.`, error_status)
    : apiFailure('Connection failed.');
  return [{ type: 'notice', failure }];
}

/** A turn that is stopped has no result, and these are then the only count of what it spent. */
function fromStream({ event }: z.infer<typeof streamEvent>): AgentEvent {
  if (event.message?.usage) return { type: 'usage', tokens: { ...event.message.usage, output: 0 } };
  return event.usage
    ? { type: 'usage', tokens: { input: 0, cached: 0, output: event.usage.output } }
    : { type: 'alive' };
}

function fromBlock(item: z.infer<typeof block>): AgentEvent[] {
  if (item.type === 'text') return [{ type: 'message', text: item.text ?? '' }];
  if (item.type === 'tool_use') {
    return [{ type: 'tool_start', id: item.id, label: describeTool(item.name ?? 'tool', item.input) }];
  }
  if (!item.tool_use_id) return [{ type: 'alive' }];
  return [{ type: 'tool_end', id: item.tool_use_id, failed: item.is_error === true }];
}

function fromResult(event: z.infer<typeof resultEvent>): AgentEvent[] {
  // API failures have the subtype "success".
  if (event.is_error) return [{ type: 'end', failure: toFailure(event) }];
  const events: AgentEvent[] = [];
  const denied = [...new Set(event.permission_denials.map(({ tool_name }) => tool_name))];
  if (denied.length > 0) events.push({ type: 'warning', text: `The sandbox refused a call to ${denied.join(', ')}.` });
  if (event.session_id) events.push({ type: 'session', id: event.session_id });
  if (event.result) events.push({ type: 'message', text: event.result });
  return [...events, { type: 'end' }];
}

function toFailure(event: z.infer<typeof resultEvent>): Failure {
  const message = event.result || event.errors.join(' ') || `The turn ended with ${event.subtype ?? 'an error'}.`;
  if (message.startsWith('No conversation found')) return sessionNotFound(message);
  if (message.startsWith('Sandbox required but unavailable')) {
    // The rest of the message suggests running unconfined.
    const missing = message.replace(/^.*?unavailable: /, '').split(/ · |\. Set /)[0] ?? '';
    return { kind: 'config_error', message: missing, suggestion: SANDBOX_INSTALL_ADVICE, cause: 'no_sandbox' };
  }
  if (event.terminal_reason?.startsWith('aborted')) {
    return { kind: 'subprocess_error', message: 'claude was interrupted from outside, by SIGINT.' };
  }
  return apiFailure(message, event.api_error_status ?? undefined);
}

function record(json: unknown): unknown {
  // Deltas repeat the message that follows them, in pieces that could split a token past redaction.
  if ((json as { type?: unknown }).type === 'stream_event') return undefined;
  const event = userEvent.safeParse(json).data;
  if (!event) return json;
  const content = event.message.content.map((item) => truncateFields(item, 'content'));
  return { ...truncateFields(event, 'tool_use_result'), message: { ...event.message, content } };
}

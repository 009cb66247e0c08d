import * as z from 'zod';
import { type Failure, invalidInput } from '../../../base/failure';
import type { Exit } from '../../../process/start';
import type { AgentEvent } from '../../events';
import { apiFailure, sessionNotFound } from '../../service-errors';
import { modelEvent, tokenCount } from '../../usage';
import type { Invocation, OutputReader } from '../adapter';
import { describeTool, truncateFields } from '../translate';

const resultEvent = z.object({
  type: z.literal('result'),
  status: z.string(),
  error: z.object({ message: z.string() }).optional().catch(undefined),
  stats: z
    .object({
      total_tokens: tokenCount,
      input_tokens: tokenCount,
      cached: tokenCount,
      output_tokens: tokenCount,
      models: z.record(z.string(), z.object({ total_tokens: tokenCount })).catch({}),
    })
    .optional()
    .catch(undefined),
});

const geminiEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('init'), session_id: z.string() }),
  z.object({ type: z.literal('message'), role: z.string(), content: z.string() }),
  z.object({
    type: z.literal('tool_use'),
    tool_id: z.string(),
    tool_name: z.string(),
    parameters: z.record(z.string(), z.unknown()).catch({}),
  }),
  z.object({ type: z.literal('tool_result'), tool_id: z.string(), status: z.string().optional() }),
  z.object({ type: z.literal('error'), severity: z.string().optional(), message: z.string() }),
  resultEvent,
]);

/** The error's text omits the HTTP status, but the exit code is that status modulo 256. */
const HTTP_STATUSES = [400, 401, 402, 403, 408, 429, 500, 502, 503, 504];
const UNCONFINED = 'Gemini ran a shell command, which workspace-write does not confine.';

export function geminiReader({ sandbox, shell }: Pick<Invocation, 'sandbox' | 'shell'>): OutputReader {
  let lastError: string | undefined;
  let hasSpoken = false;

  function translate(json: unknown): AgentEvent[] {
    const event = geminiEvent.safeParse(json).data;
    switch (event?.type) {
      case undefined:
        return [];
      case 'init':
        return [{ type: 'session', id: event.session_id }];
      case 'message':
        hasSpoken ||= event.role === 'assistant';
        return event.role === 'assistant' ? [{ type: 'delta', text: event.content }] : [];
      case 'tool_use': {
        const label = describeTool(event.tool_name, event.parameters);
        const start: AgentEvent = { type: 'tool_start', id: event.tool_id, label };
        const unconfined = event.tool_name === 'run_shell_command' && shell && sandbox === 'workspace-write';
        return unconfined ? [start, { type: 'warning', text: UNCONFINED }] : [start];
      }
      case 'tool_result':
        return [{ type: 'tool_end', id: event.tool_id, failed: event.status === 'error' }];
      case 'error':
        if (event.severity === 'warning') return [{ type: 'warning', text: event.message }];
        lastError = event.message;
        return [];
      case 'result':
        return [...usageEvents(event), { type: 'end', failure: resultFailure(event, lastError, hasSpoken) }];
    }
  }

  return { event: translate, stderr: retryNotice, record, explain };
}

function usageEvents({ stats }: z.infer<typeof resultEvent>): AgentEvent[] {
  if (!stats) return [];
  // Thinking is billed as output, but is counted only in the total.
  const output = Math.max(stats.output_tokens, stats.total_tokens - stats.input_tokens);
  // The others are small helpers, such as the router.
  const [busiest] = Object.entries(stats.models).sort(([, a], [, b]) => b.total_tokens - a.total_tokens);
  const tokens = { input: stats.input_tokens, cached: stats.cached, output };
  return [{ type: 'usage_total', tokens }, ...modelEvent(busiest?.[0])];
}

function resultFailure(
  { status, error, stats }: z.infer<typeof resultEvent>,
  lastError: string | undefined,
  hasSpoken: boolean,
): Failure | undefined {
  if (status === 'success') {
    if (hasSpoken || stats?.total_tokens !== 0) return undefined;
    return invalidInput("Gemini sent no request, as it does when the model's context is full. Shorten the prompt.");
  }
  const message = error?.message ?? lastError ?? 'The turn failed.';
  // The CLI has already asked four times.
  return /empty response/.test(message) ? { kind: 'empty_result', message } : apiFailure(message);
}

function retryNotice(line: string): AgentEvent[] | undefined {
  if (!/^Attempt \d+ failed/.test(line)) return undefined;
  const status = /^Attempt \d+ failed with (?:status )?(\d{3})\b/.exec(line)?.[1];
  return [{ type: 'notice', failure: apiFailure(line, status ? Number(status) : undefined) }];
}

function record(json: unknown): unknown {
  return (json as { type?: unknown }).type === 'tool_result' ? truncateFields(json, 'output') : json;
}

function explain({ code }: Exit, stderr: string, reported: Failure | undefined): Failure | undefined {
  const lastLine = stderr.slice(stderr.lastIndexOf('\n') + 1);
  const refusedLogin = /(?:IneligibleTierError|This client is no longer supported).*/.exec(
    `${reported?.message ?? ''}\n${stderr}`,
  )?.[0];
  if (refusedLogin || code === 41) return { kind: 'auth_required', message: refusedLogin ?? lastLine };
  if (reported) {
    const status = HTTP_STATUSES.find((candidate) => candidate % 256 === code);
    return status ? apiFailure(reported.message, status) : reported;
  }
  if (stderr.includes('Error resuming session')) return sessionNotFound('Gemini has no such session in this folder.');
  if (code === 44 || code === 52 || code === 55) {
    return { kind: 'config_error', message: lastLine, suggestion: "Mend Gemini's own settings.json." };
  }
  return undefined;
}

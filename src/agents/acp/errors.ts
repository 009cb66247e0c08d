import * as z from 'zod';
import type { Failure } from '../../base/failure';
import { apiFailure, failureFor } from '../service-errors';

const AUTH_REQUIRED = -32000;
const requestError = z.object({ code: z.number(), message: z.string(), data: z.unknown().optional() });
const details = z.object({ details: z.string() });

/** Copilot ends a turn as usual, with the API's error for an answer, perhaps right after a notice of its own. */
const ERROR_AS_ANSWER =
  /^\s*(?:Info: [\s\S]*?)?\[?(?:API )?Error: ((?:[45]\d\d\b|\{|Authentication failed|Failed to get response|Execution failed|(?:Rate|Usage|Quota) ).*(?:\n.+)*)\s*$/;

const statusIn = (text: string): number | undefined =>
  Number(/(?:^|\b(?:HTTP|status|code):? )([45]\d\d)\b/i.exec(text)?.[1]) || undefined;

/** Undefined where it is no answer of the agent's, as when its process has died. */
export function fromRequestError(error: unknown): Failure | undefined {
  const { code, message, data } = requestError.safeParse(error).data ?? {};
  if (code === undefined || message === undefined) return undefined;
  const said = details.safeParse(data).data?.details ?? message.replace(/^Internal error: /, '');
  if (code === AUTH_REQUIRED) return { kind: 'auth_required', message: said };
  return apiFailure(said, code >= 400 && code < 600 ? code : statusIn(said));
}

/** Why a turn that has ended is a failure, if it is. `answer` is what was said after the last tool call. */
export function fromEnding(agent: string, stopReason: string, answer: string): Failure | undefined {
  if (stopReason === 'refusal') return failureFor('content_filter', `${agent} refused to go on.`);
  if (stopReason.startsWith('max_'))
    return failureFor('cut_off', `${agent} stopped at a limit of its own (${stopReason}).`);
  if (stopReason !== 'end_turn')
    return { kind: 'subprocess_error', message: `${agent} ended its turn as ${stopReason}.` };
  const said = ERROR_AS_ANSWER.exec(answer)?.[1];
  if (!said) return undefined;
  return said.startsWith('Authentication')
    ? { kind: 'auth_required', message: said }
    : apiFailure(said, statusIn(said));
}

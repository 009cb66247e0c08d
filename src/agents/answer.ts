// What an agent's last words may hide.
import type { Failure } from '../base/failure';
import { failureFor } from './service-errors';

/** The markup of GLM, Qwen, MiniMax, Kimi and DeepSeek, as it leaks when a service fails to parse a call. */
const CALL_MARKUP =
  /<tool_call>\s*(?:[\w.-]+\s*<(?:arg_key|\/tool_call)>|\{\s*"|<function=)|<[\w:]*(?:tool_call|function_calls)>\s*<invoke\b|<[|｜ ]+DSML[|｜ ]+\w+[^>]{0,80}>\s*<|<[|｜]tool[_▁]calls?[_▁](?:section_)?begin[|｜]>\s*[<\w]/;
const POINTS_BACK =
  /\b(?:above|earlier|previous (?:message|reply|response))\b|上面|上文|上方|以上|前面|前文|如上|上述/i;
const REPORT_CHARS = 1000;

/** Markup in code spans and blocks is only being talked about. */
export function leakedToolCall(agent: string, answer: string): Failure | undefined {
  const prose = answer.replace(/^```[\s\S]*?^```|`[^`\n]*`/gm, '');
  if (!CALL_MARKUP.test(prose)) return undefined;
  return failureFor('tool_call_as_text', `${agent} wrote a tool call as text, so it was not carried out.`);
}

/** The last message or, where that only points to a longer one before a tool call, both. */
export function withReport(last: string, longestEarlier: string): string {
  // A hand-off's block makes no message a report.
  const prose = last.replace(/```json[\s\S]*/, '');
  const isPointer = POINTS_BACK.test(prose) && longestEarlier.length > prose.length;
  const isAfterthought = longestEarlier.length > Math.max(REPORT_CHARS, 4 * prose.length);
  return last.trim() && (isPointer || isAfterthought) ? `${longestEarlier}\n\n${last}` : last;
}

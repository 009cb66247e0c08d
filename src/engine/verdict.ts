import type { TurnResult } from '../agents/request';
import { reviewSchema } from '../board/answers';
import type { Review } from '../board/events';
import { extractJson } from '../board/json-block';
import type {} from '../board/run';

export const inconclusive = (summary: string): Review => ({ verdict: 'inconclusive', summary, findings: [] });

/** An approval counts only from a reviewer that gave one, and could see the code. `prose` is its answer less the JSON. */
export function judgeReview(outcome: TurnResult, wasShownCode: boolean): { review: Review; prose: string } {
  const { answer, toolResults, failure } = outcome;
  if (failure) return { review: inconclusive(failure.message), prose: answer };
  const extracted = extractJson(answer, reviewSchema);
  if ('fault' in extracted)
    return { review: inconclusive(`The reviewer gave no verdict: ${extracted.fault}.`), prose: answer };
  const { prose } = extracted;
  const isContradicted =
    extracted.value.verdict !== 'revise' && extracted.value.findings.some(({ severity }) => severity === 'high');
  const summary = `The reviewer said ${extracted.value.verdict}, but lists a high finding. ${extracted.value.summary}`;
  const value: Review = isContradicted ? { ...extracted.value, verdict: 'revise', summary } : extracted.value;
  if (toolResults.worked > 0 || (toolResults.failed === 0 && wasShownCode)) return { review: value, prose };
  const cause = toolResults.failed > 0 ? 'every one of its commands failed' : 'it was shown no diff and opened no file';
  return {
    review: { ...inconclusive(`The reviewer could not read the code: ${cause}.`), findings: value.findings },
    prose,
  };
}

// Every token that the lead reads costs money.
import { shorten } from '../agents/text';
import type { VerifyResult } from '../board/evidence';

/** Of a prompt or an answer in the log. The transcript has the rest. */
export const MAX_STORED_CHARS = 20_000;
const VERIFY_OUTPUT_CHARS = 1500;

/** The items from the start that take at most `maxChars` as JSON. */
export function firstThatFit<T>(items: T[] | undefined, maxChars: number): T[] | undefined {
  let room = maxChars;
  const overflow = items?.findIndex((item) => {
    room -= JSON.stringify(item).length + 1;
    return room < 0;
  });
  return overflow === -1 ? items : items?.slice(0, overflow);
}

export function briefVerify(verify: VerifyResult): VerifyResult {
  const backwards = (text: string): string => [...text].reverse().join('');
  return { ...verify, output: verify.output && backwards(shorten(backwards(verify.output), VERIFY_OUTPUT_CHARS)) };
}

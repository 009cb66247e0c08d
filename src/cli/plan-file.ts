import { readFileSync, statSync } from 'node:fs';
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import type * as z from 'zod';
import { FailureError } from '../base/failure';
import { describeIssues, planFileSchema } from '../runs/requests';

const MAX_PLAN_BYTES = 32 * 1024 * 1024;

/** A list of tasks, or `{goal, verify, tasks}`. Comments, trailing commas and a Markdown fence around it are fine. */
export function readPlanFile(file: string): z.infer<typeof planFileSchema> {
  // The fence's lines stay, empty, so that line numbers are right.
  const text = readText(file).replace(/^```.*/gm, '');
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split('\n').length;
    const problem = printParseErrorCode(error.error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    throw new FailureError(
      `${file}, line ${line}: ${problem}. A plan is JSON, with straight double quotes and / in paths.`,
    );
  }
  const parsed = planFileSchema.safeParse(Array.isArray(value) ? { tasks: value } : value, { reportInput: true });
  if (!parsed.success) throw new FailureError(`${file}: ${describeIssues(parsed.error)}`);
  return parsed.data;
}

function readText(file: string): string {
  try {
    if (statSync(file).size > MAX_PLAN_BYTES) throw new FailureError(`${file} is above the limit of 32 MiB.`);
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    if (error instanceof FailureError) throw error;
    const { code } = error as NodeJS.ErrnoException;
    throw new FailureError(
      error instanceof TypeError
        ? `${file} is not UTF-8 text. Save it with that encoding.`
        : `${file} cannot be read (${code}).`,
    );
  }
}

import type * as z from 'zod';

export type Extracted<T> = { value: T; prose: string } | { fault: string };

/** Reads the last fenced `json` block of a message, or the message itself when it is bare JSON. `prose` is the rest. */
export function extractJson<T>(message: string, schema: z.ZodType<T>): Extracted<T> {
  const block = lastBlock(message);
  if (!block) return { fault: 'it has no fenced json block' };
  try {
    const parsed = schema.safeParse(JSON.parse(block.json));
    if (parsed.success) return { value: parsed.data, prose: block.prose };
    const [issue] = parsed.error.issues;
    return { fault: `in its json block, ${issue?.path.join('.') || 'the value'} is wrong (${issue?.message})` };
  } catch {
    return { fault: 'its last json block is not valid JSON' };
  }
}

/** A fence inside a JSON string neither starts nor ends a line, since the string's line breaks are escaped. */
function lastBlock(message: string): { json: string; prose: string } | undefined {
  let opening: RegExpExecArray | undefined;
  for (const match of message.matchAll(/^[ \t]{0,8}`{3,10}[ \t]{0,4}jsonc?\b|`{3}json[ \t]{0,4}$/gim)) opening = match;
  if (!opening) return message.trimStart().startsWith('{') ? { json: message, prose: '' } : undefined;
  const rest = message.slice(opening.index + opening[0].length);
  const closing = /^[ \t]{0,8}`{3,10}|(?<=\})[ \t]{0,4}`{3,10}[ \t]{0,8}$/m.exec(rest);
  const after = closing ? rest.slice(closing.index + closing[0].length) : '';
  return { json: rest.slice(0, closing?.index), prose: `${message.slice(0, opening.index)}${after}`.trim() };
}

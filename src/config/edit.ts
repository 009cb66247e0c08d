import { isDeepStrictEqual } from 'node:util';
import { parse, stringify } from 'smol-toml';
import { findKeyLine } from './diagnose';

/** A config's text with these keys of `[coder]` set. Comments survive, unless the table is written in an unusual way. */
export function setCoderKeys(text: string, values: Record<string, string>): string {
  const before = parse(text);
  const wanted = { ...before, coder: { ...(before.coder as object), ...values } };
  const edited = editLines(text, values);
  const plain = (value: unknown): unknown => JSON.parse(JSON.stringify(value));
  try {
    if (isDeepStrictEqual(plain(parse(edited)), plain(wanted))) return edited;
  } catch {
    // Dotted keys or an inline table: write it all anew.
  }
  return stringify(wanted);
}

function editLines(text: string, values: Record<string, string>): string {
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const lines = text.split(/\r?\n/);
  const isHeader = (line: string): boolean => /^\s*\[\s*coder\s*\]/.test(line);
  if (!lines.some(isHeader)) lines.push('[coder]', '');
  for (const [key, value] of Object.entries(values).reverse()) {
    const at = findKeyLine(lines.join('\n'), ['coder', key]) - 1;
    const setting = stringify({ [key]: value }).trim();
    const old = new RegExp(String.raw`^\s*${key}\s*=\s*(?:"(?:[^"\\]|\\.)*"|'[^']*')`).exec(lines[at] ?? '');
    if (old) lines[at] = setting + old.input.slice(old[0].length);
    else lines.splice(lines.findIndex(isHeader) + 1, 0, setting);
  }
  return lines.join(eol).replace(/^\s+/, '');
}

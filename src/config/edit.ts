import { isDeepStrictEqual } from 'node:util';
import { parse, stringify } from 'smol-toml';
import { findKeyLine } from './diagnose';

/** A value for a key, with a remark for its line. Without a value, the key goes. */
export interface Setting {
  value?: string | number | Record<string, number | undefined>;
  remark?: string;
}

/** A config's text with these keys of `[coder]` set. Comments survive, unless the table is written in an unusual way. */
export function setCoderKeys(text: string, settings: Record<string, Setting>): string {
  const before = parse(text);
  const values = Object.fromEntries(Object.entries(settings).map(([key, { value }]) => [key, value]));
  const wanted = { ...before, coder: { ...(before.coder as object), ...values } };
  const edited = editLines(text, settings);
  const plain = (value: unknown): unknown => JSON.parse(JSON.stringify(value));
  try {
    if (isDeepStrictEqual(plain(parse(edited)), plain(wanted))) return edited;
  } catch {
    // Dotted keys or an inline table: write it all anew.
  }
  return stringify(wanted);
}

function lineFor(key: string, { value, remark }: Setting): string {
  const pairs = (table: object): string[] => stringify(table).trim().split('\n');
  const line = typeof value === 'object' ? `${key} = { ${pairs(value).join(', ')} }` : pairs({ [key]: value }).join('');
  return remark ? `${line}  # ${remark}` : line;
}

function editLines(text: string, settings: Record<string, Setting>): string {
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const lines = text.split(/\r?\n/);
  const isHeader = (line: string): boolean => /^\s*\[\s*coder\s*\]/.test(line);
  if (!lines.some(isHeader)) lines.push('[coder]', '');
  for (const [key, setting] of Object.entries(settings).reverse()) {
    const at = findKeyLine(lines.join('\n'), ['coder', key]) - 1;
    const old = new RegExp(String.raw`^\s*${key}\s*=\s*(?:"(?:[^"\\]|\\.)*"|'[^']*'|[\d_]+|\{.*)`).exec(
      lines[at] ?? '',
    );
    const added = setting.value === undefined ? [] : [lineFor(key, setting) + (old?.input.slice(old[0].length) ?? '')];
    if (old) lines.splice(at, 1, ...added);
    else lines.splice(lines.findIndex(isHeader) + 1, 0, ...added);
  }
  return lines.join(eol).replace(/^\s+/, '');
}

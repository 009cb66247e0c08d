const jsonLength = (text: string): number => JSON.stringify(text).length - 2;

/** The start of a text, taking at most `maxChars` characters in JSON, where an escape can take six. */
export function shorten(text: string, maxChars: number): string {
  let kept = text.slice(0, maxChars);
  while (jsonLength(kept) > maxChars) kept = kept.slice(0, -Math.ceil((jsonLength(kept) - maxChars) / 6));
  if (kept.length === text.length) return text;
  // Copying lets go of the long original, which a slice would keep alive.
  return `${Buffer.from(kept.slice(0, -1).replace(/[\ud800-\udbff]$/, '')).toString()}…`;
}

/** The end of a text, within the same measure. */
export function shortenFromStart(text: string, maxChars: number): string {
  let kept = text.slice(-maxChars);
  while (jsonLength(kept) > maxChars) kept = kept.slice(Math.ceil((jsonLength(kept) - maxChars) / 6));
  if (kept.length === text.length) return text;
  return `…${kept.slice(1).replace(/^[\udc00-\udfff]/, '')}`;
}

/** Keeps the end too, where an answer has its conclusion. */
export function cutMiddle(text: string, keptChars: number): string {
  if (text.length <= keptChars) return text;
  const tailChars = Math.floor(keptChars / 4);
  const head = text.slice(0, keptChars - tailChars).replace(/[\ud800-\udbff]$/, '');
  const tail = text.slice(text.length - tailChars).replace(/^[\udc00-\udfff]/, '');
  return `${head}\n[… ${text.length - head.length - tail.length} characters cut …]\n${tail}`;
}

/** The items from the start that take at most `maxChars` as JSON. */
export function firstThatFit<T>(items: T[], maxChars: number): T[] {
  const kept: T[] = [];
  let room = maxChars;
  for (const item of items) {
    room -= JSON.stringify(item).length + 1;
    if (room < 0) break;
    kept.push(item);
  }
  return kept;
}

export const lastThatFit = <T>(items: T[], maxChars: number): T[] =>
  firstThatFit(items.toReversed(), maxChars).reverse();

export function countLines(text: string): number {
  let lines = text ? 1 : 0;
  for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1)) lines++;
  return lines;
}

/** The last few lines of a stream. */
export class Tail {
  readonly lines: string[] = [];

  constructor(
    private readonly maxLines: number,
    private readonly maxChars: number,
  ) {}

  add(line: string): void {
    this.lines.push(shorten(line, this.maxChars));
    if (this.lines.length > this.maxLines) this.lines.shift();
  }
}

/** For searching: without case, accents, or a difference in spaces. */
export const searchable = (text: string): string =>
  text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .trim();

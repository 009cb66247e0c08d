/** At most `maxChars` characters from the start, never ending in half a surrogate pair. */
export function shorten(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  // Copying lets go of the long original, which a slice would keep alive.
  return `${Buffer.from(text.slice(0, Math.max(maxChars - 1, 0)).replace(/[\ud800-\udbff]$/, '')).toString()}…`;
}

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

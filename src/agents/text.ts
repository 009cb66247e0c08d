/** The start of a text, taking at most `maxChars` characters in JSON, where an escape can take six. */
export function shorten(text: string, maxChars: number): string {
  let kept = text.slice(0, maxChars);
  const excess = (): number => JSON.stringify(kept).length - 2 - maxChars;
  while (excess() > 0) kept = kept.slice(0, -Math.ceil(excess() / 6));
  if (kept.length === text.length) return text;
  // Copying lets go of the long original, which a slice would keep alive.
  return `${Buffer.from(kept.slice(0, -1).replace(/[\ud800-\udbff]$/, '')).toString()}…`;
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

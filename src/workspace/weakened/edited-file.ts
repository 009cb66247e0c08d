export interface EditedFile {
  path: string;
  /** Absent for a new file. */
  before?: string;
  /** Absent for a deleted one. */
  after?: string;
}

export interface Weakening {
  path: string;
  why: string;
}

const MAX_LINE_CHARS = 500;
const COMMENT = /^(?:\/\/(?! ?(?:go:|\+)build)|#(?!!?\[))/;

/** The lines that do something, without their indents. */
export function codeLines(text = ''): string[] {
  const lines: string[] = [];
  let isInComment = false;
  for (const raw of text.split('\n')) {
    const line = raw.trim().slice(0, MAX_LINE_CHARS);
    isInComment ||= line.startsWith('/*');
    if (line && !isInComment && !COMMENT.test(line)) lines.push(line);
    isInComment &&= !raw.includes('*/');
  }
  return lines;
}

/** A line without what a formatter changes. */
export const essenceOf = (line: string): string => line.replace(/[\s;,]/g, '').replaceAll('"', "'");

export function linesMissingFrom(other: string[], lines: string[]): string[] {
  const known = new Set(other.map(essenceOf));
  return lines.filter((line) => !known.has(essenceOf(line)));
}

import type { Review } from './events';

type Found = Review['findings'][number];

const SEVERITIES = ['high', 'medium', 'low'];
/** One that could not judge stands above every approval. */
const VERDICTS: Review['verdict'][] = ['revise', 'inconclusive', 'suggest', 'approve'];
const NEARBY_LINES = 3;
const SHARED_WORDS = 0.5;

/** One review from a panel's. A finding that several have made is listed once. */
export function combineOpinions(opinions: [member: string, review: Review][]): Review {
  const findings: Found[] = [];
  for (const [member, review] of opinions) {
    for (const finding of review.findings) {
      const twin = findings.find((known) => !known.by?.includes(member) && isSame(known, finding));
      if (twin) absorb(twin, finding, member);
      else findings.push({ ...finding, by: [member] });
    }
  }
  const rankOf = ({ verdict }: Review): number => VERDICTS.indexOf(verdict);
  // The deciding voice comes first, since a summary may be cut.
  const ranked = opinions.toSorted(([, a], [, b]) => rankOf(a) - rankOf(b));
  return {
    verdict: ranked[0]?.[1].verdict ?? 'inconclusive',
    summary: ranked.map(([member, { summary }]) => `${member}: ${summary}`).join('\n'),
    findings: findings.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity)),
  };
}

/** Chinese has no spaces, so each of its characters counts as a word. */
const wordsOf = (text: string): string[] => text.toLowerCase().match(/\p{sc=Han}|[^\P{L}\p{sc=Han}]+|\d+/gu) ?? [];
const placeOf = ({ file = '' }: Found): string => file.replaceAll('\\', '/').replace(/^\.\//, '');

function isSame(a: Found, b: Found): boolean {
  const isNearby = !a.line || !b.line || Math.abs(a.line - b.line) <= NEARBY_LINES;
  if (placeOf(a) !== placeOf(b) || !isNearby) return false;
  const [ours, theirs] = [new Set(wordsOf(a.issue)), new Set(wordsOf(b.issue))];
  const shared = [...ours].filter((word) => theirs.has(word)).length;
  return shared >= (SHARED_WORDS * (ours.size + theirs.size)) / 2;
}

/** Both wordings stay, since two findings that read alike may still differ. */
function absorb(known: Found, other: Found, member: string): void {
  const both = (ours = '', theirs = ''): string =>
    wordsOf(ours).join().includes(wordsOf(theirs).join()) ? ours : [ours, theirs].filter(Boolean).join(' / ');
  if (SEVERITIES.indexOf(other.severity) < SEVERITIES.indexOf(known.severity)) known.severity = other.severity;
  known.line ??= other.line;
  known.issue = both(known.issue, other.issue);
  known.fix = both(known.fix, other.fix) || undefined;
  known.by?.push(member);
}

export function describeFindings({ summary, findings }: Review): string {
  const lines = findings.map(({ severity, file, line, issue, fix }) => {
    const place = file ? ` ${file}${line ? `:${line}` : ''}` : '';
    return `- [${severity}]${place} ${issue}${fix ? ` → ${fix}` : ''}`;
  });
  return [summary, ...lines].join('\n').trim();
}

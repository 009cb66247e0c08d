import type { Run } from '../board/run';

export const timeCapText = (minutes: number): string => `The run has worked for its max_minutes of ${minutes}.`;

export function workMsLeft({ caps, spent, allowanceFrom }: Run): number {
  return (caps?.minutes ?? Number.POSITIVE_INFINITY) * 60_000 - (spent.workMs - allowanceFrom.workMs);
}

/** Undefined while there is money left. */
export function costCapText({ caps, spent, allowanceFrom }: Run): string | undefined {
  // A sum of fractions can fall short of the cap by a rounding error.
  const isSpent = caps !== undefined && spent.costUsd - allowanceFrom.costUsd >= caps.costUsd - 1e-9;
  return isSpent ? `The run has spent its max_cost_usd of ${caps.costUsd}.` : undefined;
}

/** Counts the turns that one round of actions hands out, so that tasks side by side cannot overshoot together. */
export class Allowance {
  private granted = 0;

  constructor(private readonly run: Run) {}

  /** Takes one turn, or says which cap forbids it. */
  take(): string | undefined {
    const { caps, spent, allowanceFrom } = this.run;
    if (!caps) return undefined;
    if (spent.turns - allowanceFrom.turns + this.granted >= caps.turns)
      return `The run has used its max_turns of ${caps.turns}.`;
    const overBudget = costCapText(this.run);
    if (overBudget) return overBudget;
    if (workMsLeft(this.run) <= 0) return timeCapText(caps.minutes);
    this.granted++;
    return undefined;
  }
}

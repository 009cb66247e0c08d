import { selectUsage, type UsageRow } from '../store/queries';
import type { Project } from './project';

export type Stat = Omit<UsageRow, 'day' | 'ms' | 'succeeded'> & { success_rate: number; seconds: number };

/** By agent and model. A cost is null where no call had a price, never zero. */
export function summariseUsage(projects: Project[]): Stat[] {
  const sums = new Map<string, UsageRow>();
  for (const row of projects.flatMap(({ db }) => selectUsage(db))) {
    const key = JSON.stringify([row.agent, row.model]);
    const sum = sums.get(key);
    if (!sum) sums.set(key, row);
    else {
      for (const field of [
        'calls',
        'succeeded',
        'ms',
        'input_tokens',
        'cached_input_tokens',
        'output_tokens',
        'unpriced_calls',
      ] as const) {
        sum[field] += row[field];
      }
      if (row.cost_usd !== null) sum.cost_usd = (sum.cost_usd ?? 0) + row.cost_usd;
    }
  }
  return [...sums.values()].map(({ day: _day, ms, succeeded, cost_usd, ...sum }) => ({
    ...sum,
    success_rate: Number((succeeded / sum.calls).toFixed(3)),
    seconds: Math.round(ms / 100) / 10,
    cost_usd: cost_usd === null ? null : Number(cost_usd.toFixed(6)),
  }));
}

export const usageByDay = ({ db }: Project): UsageRow[] => selectUsage(db);

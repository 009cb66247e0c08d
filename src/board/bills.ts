import type { Usage } from './evidence';
import type { Bill, Spending } from './run';

/** These bills with one more request on its agent's and model's. */
export function withUsage(bills: Bill[], { agent, usage }: Bill): Bill[] {
  const old = bills.find((bill) => bill.agent === agent && bill.usage.model === usage.model);
  if (!old) return [...bills, { agent, usage }];
  const sum: Usage = {
    model: usage.model,
    input_tokens: old.usage.input_tokens + usage.input_tokens,
    cached_input_tokens: old.usage.cached_input_tokens + usage.cached_input_tokens,
    output_tokens: old.usage.output_tokens + usage.output_tokens,
    cost_usd: usage.cost_usd === undefined ? old.usage.cost_usd : (old.usage.cost_usd ?? 0) + usage.cost_usd,
  };
  return bills.map((bill) => (bill === old ? { agent, usage: sum } : bill));
}

/** Books a request to the run, and to the step that made it. */
export function spend(spent: Spending, step: { bills: Bill[] }, bill: Bill): void {
  const { agent, usage } = bill;
  const isNewTurn = !step.bills.some((known) => known.agent === agent);
  if (isNewTurn) spent[usage.cost_usd === undefined ? 'unpricedTurns' : 'pricedTurns']++;
  spent.inputTokens += usage.input_tokens;
  spent.cachedTokens += usage.cached_input_tokens;
  spent.outputTokens += usage.output_tokens;
  spent.costUsd += usage.cost_usd ?? 0;
  spent.bills = withUsage(spent.bills, bill);
  step.bills = withUsage(step.bills, bill);
}

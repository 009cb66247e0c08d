import { withUsage } from '../board/bills';
import type { BoardEvent, LoggedEvent } from '../board/events';
import type { Bill, Run, Task } from '../board/run';
import type { Database } from './database';

/** A team's turn, or a whole direct call. `agent` had the last word. */
interface Call {
  agent?: string;
  /** The agents whose part in it ended well. */
  succeeded: (string | undefined)[];
  workMs: number;
  bills: Bill[];
}

const NOTHING = { input_tokens: 0, cached_input_tokens: 0, output_tokens: 0 };

/** Where this event ends a call, adds the rows that `stats` sums: one for each agent and model that answered. */
export function countCall(db: Database, run: Run, { atMs, event }: LoggedEvent): void {
  const call = run.spec.mode === 'direct' ? endedCall(run, event) : endedTurn(run, event, atMs);
  if (!call) return;
  const { agent: last, succeeded, workMs } = call;
  const isBilled = !last || call.bills.some(({ agent }) => agent === last);
  const bills: Bill[] = isBilled ? call.bills : [...call.bills, { agent: last, usage: NOTHING }];
  const main = bills.find(({ agent }) => agent === last);
  for (const bill of bills) {
    const { agent, usage } = bill;
    const outcome = [agent, usage.model ?? null, succeeded.includes(agent) ? 1 : 0, bill === main ? workMs : 0];
    const tokens = [usage.input_tokens, usage.cached_input_tokens, usage.output_tokens];
    const sql = 'INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)';
    db.run(sql, run.id, atMs, ...outcome, ...tokens, usage.cost_usd ?? null);
  }
}

function endedTurn({ tasks }: Run, event: BoardEvent, atMs: number): Call | undefined {
  const task = tasks.get(event.task ?? '');
  const step = task?.step;
  if (event.type !== 'step_finished' || !step) return undefined;
  const { agent, failure, usage } = event;
  const bills = agent && usage ? withUsage(step.bills, { agent, usage }) : step.bills;
  const members = step.kind === 'review' ? membersWhoJudged(task) : [];
  return {
    agent,
    bills,
    succeeded: [...members, ...(failure ? [] : [agent])],
    workMs: atMs - step.startedAtMs - step.sleptMs,
  };
}

const membersWhoJudged = ({ round }: Task): string[] =>
  [...(round.opinions ?? [])].flatMap(([member, { verdict }]) => (verdict === 'inconclusive' ? [] : member));

/** One whose server died is never closed by it. Recovery ends its step. */
function endedCall({ spec, spent, tasks }: Run, event: BoardEvent): Call | undefined {
  const wasInterrupted = event.type === 'step_finished' && (event.abandoned || event.failure?.kind === 'interrupted');
  if (!wasInterrupted && (event.type !== 'closed' || event.actor !== 'system')) return undefined;
  const agent = spent.latestAgent ?? spec.defaults.agent;
  const alone = event.type === 'closed' && event.status === 'accepted' ? [agent] : [];
  const succeeded = spec.defaults.reviewers ? [...tasks.values()].flatMap(membersWhoJudged) : alone;
  return { agent, succeeded, workMs: spent.workMs, bills: spent.bills };
}

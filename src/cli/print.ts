import type { LeadAction } from '../base/vocabulary';
import type { Review } from '../board/events';
import type { ChangedFile, Omission, VerifyResult } from '../board/evidence';
import type { RunView, TaskView } from '../runs/view';

/** Agents' text must not steer the terminal. */
export function say(text: string): void {
  console.log(text.replace(/[^\P{Cc}\n\t]/gu, ''));
}

export const sayJson = (value: unknown): void => console.log(JSON.stringify(value));

export const indent = (text: string, by = '  '): string => text.replace(/^(?=.)/gm, by);
export const usd = (cost: number | null | undefined): string =>
  cost == null ? 'unknown' : `$${cost.toFixed(cost < 1 ? 4 : 2)}`;

export function table(rows: string[][]): string {
  const widths = rows[0]?.map((_cell, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? [];
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

const lines = (...parts: (string | false | undefined | string[])[]): string => parts.flat().filter(Boolean).join('\n');
const listed = (label: string, items: string[] = []): string =>
  items.length > 0 ? `${label}:\n${indent(items.join('\n'))}` : '';

const describeFiles = (files: ChangedFile[] = []): string[] =>
  files.map(({ path, status, added, removed }) => `${status.padEnd(8)} ${path} +${added} -${removed}`);

const describeOmissions = (omissions: Omission[] = []): string[] => omissions.map(({ path, why }) => `${path}: ${why}`);

export function describeVerify(verify: VerifyResult | undefined): string | undefined {
  if (!verify) return undefined;
  const remark = verify.failed_before ? ' (it also failed before the work)' : '';
  return lines(
    `verify: ${verify.passed ? 'passed' : `exit code ${verify.exit_code}${remark}`}`,
    indent(verify.output ?? ''),
  );
}

export function describeFinding({ severity, file = '', line, issue, by }: Review['findings'][number]): string {
  return `  [${severity}] ${file}${line ? `:${line}` : ''} ${issue}${by ? ` (${by.join(', ')})` : ''}`;
}

function describeTask(task: TaskView): string {
  const { handoff, findings = [] } = task;
  const standing = task.dropped ? 'dropped' : task.passed ? 'passed' : `next: ${task.next_actor}`;
  const details = lines(
    task.waiting_until && `waiting until ${task.waiting_until}`,
    task.worker && `worker: ${task.worker}, after ${task.escalated_from?.join(', ')}`,
    task.SESSION_ID && `session: ${task.SESSION_ID}`,
    task.question && `question: ${task.question}`,
    task.cause && `blocked (${task.cause}): ${task.reason ?? ''}`,
    (['completed', 'pending', 'decisions'] as const).map((part) => listed(part, handoff?.[part])),
    task.changed_files?.length === 0 ? 'changed: nothing' : listed('changed', describeFiles(task.changed_files)),
    describeVerify(task.verify),
    listed('weakened checks', describeOmissions(task.weakened_checks)),
    task.verdict && `review: ${task.verdict}${task.review_summary ? `: ${task.review_summary}` : ''}`,
    findings.map(describeFinding),
    listed('earlier results', task.earlier_results),
    task.result && `result:\n${indent(task.result)}`,
    task.result_file && `the whole result: ${task.result_file}`,
    listed('not landed', describeOmissions(task.not_landed)),
    task.worktree && `worktree: ${task.worktree}`,
    task.kept_at && `its work is kept at: ${task.kept_at}`,
  );
  return lines(`${task.task_id}  ${task.state} (${standing})`, indent(details));
}

/** Any mode's report, as an outline. */
export function outline(value: unknown): string {
  if (Array.isArray(value)) return value.map((item) => `- ${indent(outline(item)).trimStart()}`).join('\n');
  if (typeof value !== 'object' || value === null) return String(value);
  const parts = Object.entries(value).map(
    ([key, item]) => [key, item === undefined ? '' : outline(item), typeof item] as const,
  );
  return lines(
    parts.map(([key, text, type]) => text && (type === 'object' ? `${key}:\n${indent(text)}` : `${key}: ${text}`)),
  );
}

export function describeRun(view: RunView): string {
  const { usage } = view;
  return lines(
    `Run ${view.run} (${view.mode}): ${view.status.replace('_', ' ')}${view.undone ? ', undone' : ''}`,
    view.reason,
    view.tasks.map(describeTask),
    listed('All changes', describeFiles(view.changed_files)),
    view.verify && `Combined ${describeVerify(view.verify)}`,
    view.report && outline(view.report),
    view.commit && `Committed ${view.commit.slice(0, 12)}${view.branch ? ` on ${view.branch}` : ''}`,
    view.forced && 'Accepted with force, although verify failed.',
    listed('Not undone', describeOmissions(view.not_undone)),
    view.kept_at &&
      `${view.undone ? 'Your tree as it was before the undo' : 'The work that did not land'} is kept at ${view.kept_at}`,
    view.warnings?.map((text) => `Warning: ${text}`),
    `${usage.turns} turn(s), ${usage.input_tokens} tokens in, ${usage.output_tokens} out, cost ${usd(usage.cost_usd)}`,
  );
}

const NEEDS: Partial<Record<LeadAction, string>> = { answer: ' "TEXT"', revise: ' "TEXT"', plan: ' --plan FILE' };

export function nextCommands({ run, next, status, tasks }: RunView): string {
  const waiting = tasks.filter(({ state }) => state === 'BLOCKED' || state === 'PLAN_CHANGE');
  const commands = next.map((action) => {
    const namesTask = action === 'approve' ? waiting.length > 0 : /answer|revise/.test(action) && tasks.length > 1;
    const task = action !== 'revise' && waiting.length === 1 ? JSON.stringify(waiting[0]?.task_id) : 'ID';
    return `ccg-mcp act ${run} ${action}${NEEDS[action] ?? ''}${namesTask ? ` --task ${task}` : ''}`;
  });
  return listed('Next', [...(status === 'running' ? [`ccg-mcp status ${run} --wait`] : []), ...commands]);
}

import { Argument, type Command, InvalidArgumentError } from 'commander';
import { act } from '../team/act';
import { readHistory } from '../team/history';
import { listRuns } from '../team/listing';
import { allProjects, existingProject, findRun, type Project } from '../team/project';
import { prune } from '../team/prune';
import { decisionSchema, historySchema, parseRequest } from '../team/requests';
import { folderOf } from '../team/spec';
import { summariseUsage } from '../team/stats';
import { viewRun } from '../team/view';
import { LEAD_ACTIONS } from '../workflows/action';
import { follow, type ShowFlags, show } from './follow';
import { readPlanFile } from './plan-file';
import { describeRun, indent, nextCommands, say, sayJson, table, usd } from './print';

const DAY_MS = 86_400_000;
const LISTED_RUNS = 50;

interface ActFlags extends ShowFlags {
  task?: string;
  plan?: string;
  revision?: number;
  wait: boolean;
}

const here = (): string => folderOf(process.cwd());

function projects({ all }: { all?: boolean } = {}): Project[] {
  return all ? allProjects((error) => console.error(error.message)) : [existingProject(here()) ?? []].flat();
}

export function addBoardCommands(program: Command): void {
  const command = (name: string, description: string): Command =>
    program.command(name).description(description).option('--json', 'print JSON');

  command('status [run]', "list this project's runs, or show one")
    .option('--wait', 'first wait until the run needs you')
    .option('--output <file>', 'save the result')
    .action(status);
  command('inbox', 'show the runs that need you').action(inbox);
  command('act <run>', 'decide about a run')
    .addArgument(new Argument('<action>', 'what to do').choices(LEAD_ACTIONS))
    .argument('[text...]', 'the answer, revision or note')
    .option('--task <id>', 'the task that is meant')
    .option('--plan <file>', 'tasks, as JSON, for plan and approve')
    .option('--revision <number>', 'refuse if the run has moved on since', Number)
    .option('--no-wait', 'return at once')
    .action(decide);
  command('history [run]', 'show the messages of this project, or of one run')
    .option('--last <count>', 'how many (default: 20)', Number)
    .option('--from <actor>', 'lead, worker, reviewer or system')
    .option('--search <text>', 'only those that hold this')
    .action(history);
  command('stats', 'calls, time, tokens and cost, by agent and model')
    .option('--all', 'of every project')
    .action(stats);
  command('prune', 'remove old runs, with their transcripts and git refs')
    .option('--days <days>', 'keep those changed in this many days', parseDays, 30)
    .option('--all', 'in every project')
    .option('--dry-run', 'only count them')
    .action(pruneRuns);
}

async function status(runId: string | undefined, flags: ShowFlags & { wait?: boolean }): Promise<void> {
  if (runId) {
    const { project } = findRun(here(), runId);
    if (flags.wait) await follow(project, runId);
    show(project, runId, flags);
    return;
  }
  const runs = projects().flatMap((project) => listRuns(project, { limit: LISTED_RUNS }));
  if (flags.json) sayJson({ success: true, runs });
  else if (runs.length === 0) say('This project has no runs yet. Start one: ccg-mcp implement "GOAL"');
  else {
    const rows = runs.map(({ run, mode, status, updated, agents, goal }) => [
      run,
      mode,
      status,
      updated,
      agents.join('+'),
      goal,
    ]);
    say(table([['RUN', 'MODE', 'STATUS', 'UPDATED', 'AGENTS', 'GOAL'], ...rows]));
  }
}

function inbox({ json }: ShowFlags): void {
  const runs = projects().flatMap((project) =>
    ['needs_lead', 'interrupted']
      .flatMap((status) => listRuns(project, { status, limit: LISTED_RUNS }))
      .filter(({ mode }) => mode !== 'direct')
      .map(({ run, goal }) => ({ goal, ...viewRun(project, run) })),
  );
  if (json) sayJson({ success: true, runs });
  else
    say(
      runs.map((view) => `# ${view.goal}\n${describeRun(view)}\n${nextCommands(view)}`).join('\n\n') ||
        'Nothing needs you.',
    );
}

async function decide(runId: string, action: string, words: string[], flags: ActFlags): Promise<void> {
  const { project } = findRun(here(), runId);
  const tasks = flags.plan ? readPlanFile(flags.plan).tasks : undefined;
  await act(project, runId, parseRequest(decisionSchema, { ...flags, action, tasks, text: words.join(' ') }));
  if (flags.wait && action !== 'note') await follow(project, runId);
  show(project, runId, flags);
}

function history(run: string | undefined, flags: ShowFlags): void {
  const filter = { run, ...parseRequest(historySchema, flags) };
  const entries = (run ? [findRun(here(), run).project] : projects()).flatMap((project) =>
    readHistory(project, filter),
  );
  if (flags.json) sayJson({ success: true, history: entries });
  else {
    const described = entries.map(({ at, run: id, task, from, type, text }) =>
      `${[at, id, task, from, type].filter(Boolean).join(' ')}\n${indent(text)}`.trimEnd(),
    );
    say(described.join('\n') || 'No messages match.');
  }
}

function stats(flags: ShowFlags & { all?: boolean }): void {
  const sums = summariseUsage(projects(flags));
  if (flags.json) sayJson({ success: true, stats: sums });
  else if (sums.length === 0) say('No calls are recorded yet.');
  else {
    const rows = sums.map(({ agent, model, calls, success_rate, seconds, cost_usd, unpriced_calls, ...tokens }) => [
      agent,
      model ?? '-',
      ...[calls, `${Math.round(success_rate * 100)}%`, `${seconds} s`].map(String),
      ...[tokens.input_tokens, tokens.cached_input_tokens, tokens.output_tokens].map(String),
      `${usd(cost_usd)}${cost_usd !== null && unpriced_calls > 0 ? ` + ${unpriced_calls} unpriced` : ''}`,
    ]);
    say(table([['AGENT', 'MODEL', 'CALLS', 'SUCCESS', 'TIME', 'INPUT', 'CACHED', 'OUTPUT', 'COST'], ...rows]));
  }
}

function parseDays(text: string): number {
  if (!/^\d+(?:\.\d+)?$/.test(text)) throw new InvalidArgumentError('Give a number of days, such as 30 or 0.');
  return Number(text);
}

async function pruneRuns(flags: ShowFlags & { days: number; all?: boolean; dryRun?: boolean }): Promise<void> {
  const { days, dryRun = false } = flags;
  const results = await Promise.all(
    projects(flags).map((project) => prune(project, Date.now() - days * DAY_MS, dryRun)),
  );
  const [removed, kept] = [results.flatMap((result) => result.removed), results.flatMap((result) => result.kept)];
  if (flags.json) sayJson({ success: true, removed, kept });
  else {
    const rest = kept.length > 0 ? ` Kept ${kept.length} that are open or still have a worktree.` : '';
    say(`${dryRun ? 'Would remove' : 'Removed'} ${removed.length} run(s) older than ${days} day(s).${rest}`);
  }
}

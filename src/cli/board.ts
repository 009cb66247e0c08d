import { Argument, type Command, Option } from 'commander';
import { LANDINGS, LEAD_ACTIONS } from '../base/vocabulary';
import { act } from '../runs/act';
import { readHistory } from '../runs/history';
import { listRuns } from '../runs/listing';
import { findRun, unlessNewer } from '../runs/project';
import { decisionSchema, historySchema, parseRequest } from '../runs/requests';
import { viewRun } from '../runs/view';
import { follow, type ShowFlags, show } from './follow';
import { readPlanFile } from './plan-file';
import { describeRun, indent, nextCommands, say, sayJson, table } from './print';
import { here, projects } from './projects';

const LISTED_RUNS = 50;

interface ActFlags extends ShowFlags {
  task?: string;
  plan?: string;
  revision?: number;
  force?: boolean;
  wait: boolean;
}

export function addBoardCommands(program: Command): void {
  const command = (name: string, description: string): Command =>
    program.command(name).description(description).option('--json', 'print JSON');

  command('status [run]', "list this project's runs, or show one")
    .option('--wait', 'first wait until the run needs you')
    .option('--output <file>', 'save the result')
    .action(status);
  command('inbox', 'show the runs that need you').option('--all', 'in every project').action(inbox);
  command('act <run>', 'decide about a run')
    .addArgument(new Argument('<action>', 'what to do').choices(LEAD_ACTIONS))
    .argument('[text...]', 'the answer, revision or note')
    .option('--task <id>', 'the task that is meant')
    .option('--plan <file>', 'tasks, as JSON, for plan and approve')
    .option('--revision <number>', 'refuse if the run has moved on since', Number)
    .option('--force', "approve although the run's verify fails")
    .addOption(new Option('--land <where>', 'for approve; the text is the commit message').choices(LANDINGS))
    .option('--no-wait', 'return at once')
    .action(decide);
  command('history [run]', 'show the messages of this project, or of one run')
    .option('--last <count>', 'how many (default: 20)', Number)
    .option('--from <actor>', 'lead, worker, reviewer or system')
    .option('--search <text>', 'only those that hold this')
    .action(history);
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
    const rows = runs.map(({ run, mode, status, undone, updated, agents, goal }) => [
      run,
      mode,
      undone ? 'undone' : status,
      updated,
      agents.join('+'),
      goal,
    ]);
    say(table([['RUN', 'MODE', 'STATUS', 'UPDATED', 'AGENTS', 'GOAL'], ...rows]));
  }
}

function inbox({ json, all }: ShowFlags & { all?: boolean }): void {
  const runs = projects({ all }).flatMap((project) =>
    ['needs_lead', 'interrupted']
      .flatMap((status) => listRuns(project, { status, limit: LISTED_RUNS }))
      .flatMap(({ run, goal }) => unlessNewer(() => ({ goal, project: project.root, ...viewRun(project, run) })) ?? [])
      // A call that was interrupted leaves something to decide only if it may have written.
      .filter(({ mode, next }) => mode !== 'direct' || next.includes('undo')),
  );
  const described = runs.map(
    (view) => `# ${all ? `${view.project}: ` : ''}${view.goal}\n${describeRun(view)}\n${nextCommands(view)}`,
  );
  if (json) sayJson({ success: true, runs });
  else say(described.join('\n\n') || 'Nothing needs you.');
}

async function decide(runId: string, action: string, words: string[], flags: ActFlags): Promise<void> {
  const { project } = findRun(here(), runId);
  const tasks = flags.plan ? readPlanFile(flags.plan).tasks : undefined;
  const decision = parseRequest(decisionSchema, { ...flags, action, tasks, text: words.join(' ') });
  const said = await act(project, runId, decision);
  if (flags.wait && action !== 'note') await follow(project, runId);
  show(project, runId, flags, said);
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

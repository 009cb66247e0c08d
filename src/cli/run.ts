import { Argument, type Command, Option } from 'commander';
import { INTENTS, TEAM_MODES } from '../base/vocabulary';
import { parseRequest, startSchema } from '../runs/requests';
import { dryRun, startRun } from '../runs/start';
import { recoverRun, superviseRun } from '../runs/supervise';
import { follow, type ShowFlags, saveOutput, show } from './follow';
import { readPlanFile } from './plan-file';
import { say, sayJson } from './print';

interface RunFlags extends ShowFlags {
  intent?: string;
  worker?: string;
  reviewer?: string[];
  after?: string;
  verify?: string;
  scope?: string[];
  plan?: string;
  role?: string[];
  rounds?: number;
  dryRun?: boolean;
  zh?: boolean;
  wait: boolean;
}

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function withRunOptions(command: Command): Command {
  return command
    .argument('[goal...]', 'what to do')
    .option('--worker <agent>', 'coder, codex, gemini or a backend')
    .option('--reviewer <agent>', 'an agent, or none; repeat for a panel', collect)
    .option('--after <run>', 'follow a run up, in its session; after a review, fix what it found')
    .option('--verify <command>', 'a shell command that must exit 0')
    .option('--scope <path>', 'a file or folder that may change; repeat for more', collect)
    .option('--dry-run', 'show the prompts, and start nothing')
    .option('--output <file>', 'save the result')
    .option('--zh', 'prompt in Chinese')
    .option('--no-wait', 'return at once')
    .option('--json', 'print JSON');
}

export function addRunCommands(program: Command): void {
  const run = program.command('run').description('start a team run in this folder');
  withRunOptions(
    run.addArgument(
      new Argument('<mode>', 'a mode, or an intent for a serial run').choices([...TEAM_MODES, ...INTENTS]),
    ),
  )
    .addOption(new Option('--intent <intent>', 'the kind of work').choices(INTENTS))
    .option('--plan <file>', 'tasks, as JSON, for parallel and max')
    .option('--role <name[=agent]>', 'a debater in the arena; repeat for more', collect)
    .option('--rounds <count>', 'rounds of debate', Number)
    .action((mode: string, words: string[], flags: RunFlags) =>
      (INTENTS as readonly string[]).includes(mode)
        ? start('serial', words, { ...flags, intent: mode })
        : start(mode, words, flags),
    );

  for (const intent of INTENTS) {
    withRunOptions(program.command(intent).description(`short for: run serial --intent ${intent}`)).action(
      (words: string[], flags: RunFlags) => start('serial', words, { ...flags, intent }),
    );
  }

  program
    .command('supervise <root> <run> <epoch>', { hidden: true })
    .action((root: string, runId: string, epoch: string) => superviseRun(root, runId, Number(epoch)));
  program
    .command('recover <root> <run> <epoch> <processes>', { hidden: true })
    .action((root: string, runId: string, epoch: string, processes: string) =>
      recoverRun(root, runId, Number(epoch), processes),
    );
}

async function start(mode: string, words: string[], flags: RunFlags): Promise<void> {
  const plan = flags.plan ? readPlanFile(flags.plan) : undefined;
  const request = parseRequest(startSchema, {
    ...flags,
    mode,
    cd: process.cwd(),
    goal: words.join(' ') || plan?.goal || (plan && 'Carry out the plan.'),
    reviewer: undefined,
    reviewers: flags.reviewer,
    verify: flags.verify ?? plan?.verify ?? undefined,
    tasks: plan?.tasks,
    write_scope: flags.scope,
    roles: flags.role?.map((role) => role.split('=')).map(([name, agent]) => ({ name, agent })),
    lang: flags.zh ? 'zh' : undefined,
  });
  if (flags.dryRun) {
    const { prompts, warnings } = await dryRun(request);
    const text = prompts
      .map(({ task_id, role, agent, prompt }) => `===== ${task_id}: ${role} (${agent}) =====\n${prompt}`)
      .join('\n\n');
    if (flags.output) saveOutput(flags.output, text);
    if (flags.json) return sayJson({ success: true, dry_run: true, mode, prompts, warnings });
    return say([text, ...warnings.map((warning) => `Warning: ${warning}`)].join('\n\n'));
  }
  const { project, runId } = await startRun(request);
  if (flags.wait) await follow(project, runId);
  if (show(project, runId, flags).status === 'interrupted') process.exitCode = 1;
}

import { FailureError, orThrow, throwIf } from '../base/failure';
import type { BoardEvent } from '../board/events';
import { apply, newRun } from '../board/reduce';
import { type Run, tasksOf } from '../board/run';
import type { TaskSpec } from '../board/spec';
import { reviewersOf } from '../board/spec';
import { projectRoot } from '../config/project';
import type { ProjectSettings } from '../config/project-file';
import { loadProjectSettings } from '../config/project-file';
import type { Config } from '../config/schema';
import { refuseCommand } from '../engine/command';
import { reviewPrompt } from '../engine/prompts/review';
import { reviewBrief, workerPrompt } from '../engine/prompts/task';
import { warningEvents } from '../engine/steps/context';
import { nextCommits } from '../workflows';
import { gitLine } from '../workspace/git';
import { findRepo } from '../workspace/repo';
import { followUp } from './follow-up';
import { configForLead } from './lead';
import { ensureSupervisor } from './ownership';
import { newRunId, openProject, type Project } from './project';
import type { StartRequest } from './requests';
import { folderOf, standInWarnings, toRunSpec } from './spec';
import { storable } from './storable';
import { checkTasks } from './task-check';

export interface Prompt {
  task_id: string;
  role: 'worker' | 'reviewer';
  agent: string;
  prompt: string;
}

/** Checks everything that can be checked for free, then records the run and hands it to a supervisor. */
export async function startRun(request: StartRequest): Promise<{ project: Project; runId: string }> {
  const { config, settings, warnings } = settingsFor(request);
  const { run, events } = draftRun(request, config, settings);
  await checkRun(run, config, settings);
  warnings.push(...standInWarnings(request, run.spec, config));
  const project = openProject(run.spec.cwd);
  project.log.transaction(() => {
    ensureSupervisor(project, project.log.start(run.id, run.spec, [...events, ...warningEvents(warnings)]));
  });
  return { project, runId: run.id };
}

/** The first prompts that the run would send. It starts and records nothing. */
export async function dryRun(request: StartRequest): Promise<{ prompts: Prompt[]; warnings: string[] }> {
  const { config, settings, warnings } = settingsFor(request);
  const { run } = draftRun(request, config, settings);
  await checkRun(run, config, settings).catch((error: unknown) => {
    // A missing CLI or key need not keep anyone from reading the prompts.
    if (!(error instanceof FailureError) || error.failure.kind === 'invalid_input') throw error;
    warnings.push(`The run would be refused: ${error.message}`);
  });
  const prompts = tasksOf(run).flatMap((task): Prompt[] => {
    const { id: task_id, agent } = task.spec;
    const first: Prompt = { task_id, role: 'worker', agent, prompt: workerPrompt(run, task) };
    const prompt = reviewPrompt(run.spec.lang, reviewBrief(run, task), {
      files: [{ path: '', text: '(the measured diff)' }],
      leftOut: [],
    });
    return [
      first,
      ...reviewersOf(task.spec).map((name): Prompt => ({ task_id, role: 'reviewer', agent: name, prompt })),
    ];
  });
  return { prompts, warnings };
}

function settingsFor({ cd }: StartRequest): { config: Config; settings: ProjectSettings; warnings: string[] } {
  const { config, warnings } = configForLead();
  const settings = orThrow(loadProjectSettings(projectRoot(folderOf(cd)), config));
  return { config, settings, warnings: [...warnings, ...settings.warnings] };
}

/** The run in memory, with the tasks that its mode opens with. */
function draftRun(given: StartRequest, config: Config, settings: ProjectSettings): { run: Run; events: BoardEvent[] } {
  const { request, after } = followUp(given, config);
  const spec = storable({ ...toRunSpec(request, config, settings), after }, config);
  const run = newRun(newRunId(), spec, Date.now());
  const events = nextCommits(run);
  for (const event of events) apply(run, { seq: run.revision + 1, atMs: run.startedAtMs, event });
  return { run, events };
}

async function checkRun(run: Run, config: Config, { setup }: ProjectSettings): Promise<void> {
  const { cwd, isolated, defaults, plan = [], mode } = run.spec;
  // The tasks that a plan will bring have the defaults.
  const later: TaskSpec[] =
    isolated && plan.length === 0 ? [{ id: '', kind: 'work', goal: '', dependsOn: [], ...defaults }] : plan;
  if (isolated) {
    const repo = await findRepo(cwd);
    if ('reason' in repo)
      throw new FailureError(`Mode ${mode} needs git worktrees, but ${repo.reason}. Use mode serial.`);
    const version = /\d+\.\d+/.exec(await gitLine(repo.git, ['version']))?.[0] ?? '';
    if (version.localeCompare('2.38', 'en', { numeric: true }) < 0) {
      throw new FailureError(
        `Mode ${mode} needs git 2.38 or later, and this is ${version}. Upgrade it, or use mode serial.`,
      );
    }
    throwIf(refuseCommand('verify', defaults.verify, config) ?? refuseCommand('setup', setup, config));
  }
  checkTasks([...tasksOf(run).map(({ spec }) => spec), ...later], config, cwd);
}

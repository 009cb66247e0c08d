import type * as z from 'zod';
import { FailureError } from '../base/failure';
import { act } from '../runs/act';
import { briefView } from '../runs/brief';
import { unifiedDiff } from '../runs/diff';
import { readHistory } from '../runs/history';
import { followRedactor } from '../runs/lead';
import { listRuns } from '../runs/listing';
import { existingProject, findRun, loadRun, type Project } from '../runs/project';
import { folderOf } from '../runs/spec';
import { dryRun, startRun } from '../runs/start';
import { recordReply } from '../runs/told';
import type { RunView } from '../runs/view';
import { viewRun } from '../runs/view';
import { waitForLead } from '../runs/wait';
import { failureReply } from './reply';
import type { actInput, startInput, statusInput } from './team-input';
import { listReply, promptsReply, runReply, withDiff } from './team-reply';
import type { CallContext, Reply } from './tool';

/** Claude Code lets a call run for hours. Other hosts give up after about a minute. */
const DEFAULT_WAIT_S = 45;
const LISTED_RUNS = 20;

export const start = (args: z.output<typeof startInput>, context: CallContext): Promise<Reply> =>
  answering('team_start', async () => {
    if (args.dry_run) return promptsReply(args.mode, await dryRun(args));
    const { project, runId } = await startRun(args);
    return runReply(await waitAndView(project, runId, args.wait_s, context));
  });

export const status = (args: z.output<typeof statusInput>, context: CallContext): Promise<Reply> =>
  answering('team_status', async () => {
    const { run, last, from, search } = args;
    const filter = last || from || search ? { run, last, from, search } : undefined;
    if (run) {
      const { project } = findRun(folderOf(args.cd), run);
      const view = await waitAndView(project, run, args.wait_s, context);
      const history = filter && readHistory(project, filter);
      if (!args.diff) return runReply(view, history);
      const { diff, warning } = await unifiedDiff(loadRun(project, run), {
        task: args.task || undefined,
        path: args.path,
      });
      const warnings = warning ? [...(view.warnings ?? []), warning] : view.warnings;
      return withDiff(runReply({ ...view, warnings }, history), run, diff, followRedactor()());
    }
    if (args.diff) throw new FailureError('diff needs a run.');
    const project = existingProject(folderOf(args.cd));
    return listReply(
      project ? listRuns(project, { limit: LISTED_RUNS }) : [],
      filter && (project ? readHistory(project, filter) : []),
    );
  });

export const decide = (args: z.output<typeof actInput>, context: CallContext): Promise<Reply> =>
  answering('team_act', async () => {
    const { project, run } = findRun(folderOf(args.cd), args.run);
    const { revision = run.revision } = args;
    const said = await act(project, args.run, args);
    const view = await waitAndView(project, args.run, args.wait_s, context);
    return runReply({ ...(args.brief ? briefView(project, view, revision) : view), ...said });
  });

async function waitAndView(
  project: Project,
  runId: string,
  waitS: number | undefined,
  context: CallContext,
): Promise<RunView> {
  const limitS = waitS ?? (context.clientName === 'claude-code' ? Number.POSITIVE_INFINITY : DEFAULT_WAIT_S);
  await waitForLead(project, runId, { ...context, limitMs: limitS * 1000 });
  const view = viewRun(project, runId);
  // The reply to a call that was cancelled reaches nobody.
  recordReply(context.signal.aborted ? { ...view, status: 'running' } : view);
  const warnings = [...(view.warnings ?? []), ...context.warnings];
  return { ...view, warnings: warnings.length > 0 ? warnings : undefined };
}

async function answering(tool: string, work: () => Promise<Reply>): Promise<Reply> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof FailureError)) throw error;
    return { ...failureReply(tool, error.failure), duration: undefined, error_detail: undefined };
  }
}

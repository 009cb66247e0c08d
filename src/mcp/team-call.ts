import type * as z from 'zod';
import { FailureError } from '../base/failure';
import { act } from '../runs/act';
import { type HistoryFilter, readHistory } from '../runs/history';
import { listRuns } from '../runs/listing';
import { existingProject, findRun, type Project } from '../runs/project';
import { folderOf } from '../runs/spec';
import { dryRun, startRun } from '../runs/start';
import { viewRun } from '../runs/view';
import { waitForLead } from '../runs/wait';
import { failureReply } from './reply';
import type { actInput, startInput, statusInput } from './team-input';
import { listReply, promptsReply, runReply } from './team-reply';
import type { CallContext, Reply } from './tool';

/** Claude Code lets a call run for hours. Other hosts give up after about a minute. */
const DEFAULT_WAIT_S = 45;
const LISTED_RUNS = 20;

export const start = (args: z.output<typeof startInput>, context: CallContext): Promise<Reply> =>
  answering('team_start', async () => {
    if (args.dry_run) return promptsReply(args.mode, await dryRun(args));
    const { project, runId } = await startRun(args);
    return waitAndShow(project, runId, args.wait_s, context);
  });

export const status = (args: z.output<typeof statusInput>, context: CallContext): Promise<Reply> =>
  answering('team_status', async () => {
    const { run, last, from, search } = args;
    const filter = last || from || search ? { run, last, from, search } : undefined;
    if (run) return waitAndShow(findRun(folderOf(args.cd), run).project, run, args.wait_s, context, filter);
    const project = existingProject(folderOf(args.cd));
    return listReply(
      project ? listRuns(project, { limit: LISTED_RUNS }) : [],
      filter && (project ? readHistory(project, filter) : []),
    );
  });

export const decide = (args: z.output<typeof actInput>, context: CallContext): Promise<Reply> =>
  answering('team_act', async () => {
    const { project } = findRun(folderOf(args.cd), args.run);
    await act(project, args.run, args);
    return waitAndShow(project, args.run, args.wait_s, context);
  });

async function waitAndShow(
  project: Project,
  runId: string,
  waitS: number | undefined,
  context: CallContext,
  filter?: HistoryFilter,
): Promise<Reply> {
  const limitS = waitS ?? (context.clientName === 'claude-code' ? Number.POSITIVE_INFINITY : DEFAULT_WAIT_S);
  await waitForLead(project, runId, { ...context, limitMs: limitS * 1000 });
  const view = viewRun(project, runId);
  const warnings = [...(view.warnings ?? []), ...context.warnings];
  return runReply(
    { ...view, warnings: warnings.length > 0 ? warnings : undefined },
    filter && readHistory(project, filter),
  );
}

async function answering(tool: string, work: () => Promise<Reply>): Promise<Reply> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof FailureError)) throw error;
    return { ...failureReply(tool, error.failure), duration: undefined, error_detail: undefined };
  }
}

import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { streamSSE } from 'hono/streaming';
import * as z from 'zod';
import { FailureError } from '../base/failure';
import { type Redact, redactedJson } from '../base/redact';
import type { Run } from '../board/run';
import { act, StaleDecision } from '../runs/act';
import { runDetail } from '../runs/detail';
import { diffByFile } from '../runs/diff';
import { readHistory } from '../runs/history';
import { listRuns } from '../runs/listing';
import { previewDecision } from '../runs/preview';
import { allProjects, describeProject, existingProject, loadRun, type Project, projectHolding } from '../runs/project';
import { decisionSchema, historySchema, parseRequest, startSchema, word } from '../runs/requests';
import { readRounds } from '../runs/rounds';
import { startRun } from '../runs/start';
import { usageByDay } from '../runs/stats';
import { readTrail } from '../runs/trail';
import { announceChanges, markOf } from './changes';

const MAX_BODY_BYTES = 1024 * 1024;

const listQuery = z.object({
  status: word.optional(),
  mode: word.optional(),
  agent: word.optional(),
  search: word.optional(),
  limit: z.coerce.number().int().min(1).max(5000).default(50),
});
const historyQuery = historySchema.extend({
  last: z.coerce.number().pipe(historySchema.shape.last.unwrap()).optional(),
  task: word.optional(),
});

const diffQuery = z.object({ task: word.optional(), round: z.coerce.number().int().min(1).optional() });
const taskQuery = z.object({ task: word });
const trailQuery = taskQuery.extend({ offset: z.coerce.number().int().min(0).default(0) });
const previewQuery = z.object({ action: z.enum(['approve', 'cancel', 'undo']) });
const followUpBody = z.object({ goal: z.string().optional() });

export function api(cwd: string, redactor: () => Redact): Hono {
  const home = projectHolding(cwd);

  function json(context: Context, value: unknown, status: 200 | 400 | 409 = 200): Response {
    return context.body(redactedJson(value, redactor()), status, { 'content-type': 'application/json' });
  }
  /** Undefined for this folder's project until something has run in it. */
  function find(context: Context): Project | undefined {
    const key = context.req.param('project');
    return key === home.key
      ? existingProject(cwd)
      : allProjects().find(({ root }) => describeProject(root).key === key);
  }
  function need(context: Context): Project {
    const project = find(context);
    if (!project) throw new FailureError('This project has no runs.');
    return project;
  }

  const runOf = (context: Context): Run => loadRun(need(context), context.req.param('run') ?? '');
  const queryOf = <Query>(context: Context, schema: z.ZodType<Query>): Query =>
    parseRequest(schema, context.req.query());

  return new Hono()
    .onError((error, context) => {
      const stale = error instanceof StaleDecision;
      return json(context, { error: error.message, stale }, stale ? 409 : 400);
    })
    .get('/projects', (context) => {
      const others = allProjects().filter(({ root }) => root !== home.root);
      // Not redacted, since the page addresses a project by its key.
      return context.json([home, ...others.map(({ root }) => describeProject(root))]);
    })
    .get('/:project/runs', (context) => {
      const project = find(context);
      const { status, ...filter } = queryOf(context, listQuery);
      // A run that was interrupted needs the lead too.
      return json(
        context,
        project ? listRuns(project, { ...filter, status: status === 'needs_lead' ? 'waiting' : status }) : [],
      );
    })
    .get('/:project/usage', (context) => {
      const project = find(context);
      return json(context, project ? usageByDay(project) : []);
    })
    .get('/:project/runs/:run', (context) => json(context, runDetail(need(context), context.req.param('run'))))
    .get('/:project/runs/:run/diff', async (context) => {
      const run = runOf(context);
      const { task, round } = queryOf(context, diffQuery);
      const asOf = task && round ? readRounds(need(context), run.id, task)[round - 1] : undefined;
      if (round && !asOf) throw new FailureError('That task has no such round.');
      return json(context, await diffByFile(run, task, asOf));
    })
    .get('/:project/runs/:run/rounds', (context) =>
      json(context, readRounds(need(context), runOf(context).id, queryOf(context, taskQuery).task)),
    )
    .get('/:project/runs/:run/trail', (context) => {
      const { task, offset } = queryOf(context, trailQuery);
      const page = readTrail(runOf(context).id, offset);
      return json(context, { ...page, entries: page.entries.filter((entry) => entry.task === task) });
    })
    .get('/:project/runs/:run/preview', async (context) =>
      json(context, await previewDecision(runOf(context), queryOf(context, previewQuery).action)),
    )
    .get('/:project/runs/:run/history', (context) => {
      const filter = { ...queryOf(context, historyQuery), run: context.req.param('run') };
      return json(context, readHistory(need(context), filter));
    })
    .post('/:project/runs/:run/act', bodyLimit({ maxSize: MAX_BODY_BYTES }), async (context) => {
      await act(need(context), context.req.param('run'), parseRequest(decisionSchema, await context.req.json()));
      return json(context, { success: true });
    })
    .post('/:project/runs/:run/follow-up', bodyLimit({ maxSize: MAX_BODY_BYTES }), async (context) => {
      const { id: after, spec } = runOf(context);
      const { goal } = parseRequest(followUpBody, await context.req.json());
      const { runId } = await startRun(
        parseRequest(startSchema, { cd: spec.cwd, after, goal: goal?.trim() || undefined }),
      );
      return json(context, { success: true, run: runId });
    })
    .get('/:project/mark', (context) => context.json({ mark: markOf(find(context)) }))
    .get('/:project/changes', (context) =>
      streamSSE(context, (stream) => announceChanges(stream, () => find(context))),
    );
}

import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { type SSEStreamingApi, streamSSE } from 'hono/streaming';
import * as z from 'zod';
import { FailureError } from '../base/failure';
import { type Redact, redactedJson } from '../base/redact';
import { act, StaleDecision } from '../runs/act';
import { runDetail } from '../runs/detail';
import { diffByFile } from '../runs/diff';
import { readHistory } from '../runs/history';
import { listRuns } from '../runs/listing';
import {
  allProjects,
  changeMarkOf,
  describeProject,
  existingProject,
  loadRun,
  type Project,
  projectHolding,
} from '../runs/project';
import { decisionSchema, historySchema, parseRequest, word } from '../runs/requests';
import { usageByDay } from '../runs/stats';

const POLL_MS = 150;
/** A supervisor that dies writes nothing, so that is looked for apart. */
const POLLS_PER_LIVENESS_CHECK = 5;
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
      return json(context, project ? listRuns(project, parseRequest(listQuery, context.req.query())) : []);
    })
    .get('/:project/usage', (context) => {
      const project = find(context);
      return json(context, project ? usageByDay(project) : []);
    })
    .get('/:project/runs/:run', (context) => json(context, runDetail(need(context), context.req.param('run'))))
    .get('/:project/runs/:run/diff', async (context) =>
      json(context, await diffByFile(loadRun(need(context), context.req.param('run')), context.req.query('task'))),
    )
    .get('/:project/runs/:run/history', (context) => {
      const filter = { ...parseRequest(historyQuery, context.req.query()), run: context.req.param('run') };
      return json(context, readHistory(need(context), filter));
    })
    .post('/:project/runs/:run/act', bodyLimit({ maxSize: MAX_BODY_BYTES }), async (context) => {
      await act(need(context), context.req.param('run'), parseRequest(decisionSchema, await context.req.json()));
      return json(context, { success: true });
    })
    .get('/:project/changes', (context) =>
      streamSSE(context, (stream) => announceChanges(stream, () => find(context))),
    );
}

/** Says only that something has changed. The page then asks for what it shows. */
async function announceChanges(stream: SSEStreamingApi, findProject: () => Project | undefined): Promise<void> {
  let project: Project | undefined;
  let interrupted = '';
  let announced: string | undefined;
  for (let poll = 0; !stream.aborted; poll++) {
    project ??= findProject();
    if (project && poll % POLLS_PER_LIVENESS_CHECK === 0) {
      interrupted = JSON.stringify(listRuns(project, { status: 'interrupted', limit: 50 }));
    }
    const mark = `${project && changeMarkOf(project)} ${interrupted}`;
    if (mark !== announced) await stream.writeSSE({ data: 'changed' });
    announced = mark;
    await stream.sleep(POLL_MS);
  }
}

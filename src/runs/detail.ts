// A run as the page shows it: the lead's view, and what a person with a screen wants besides.

import { relative, sep } from 'node:path';
import type { Handoff } from '../board/answers';
import type { Step } from '../board/events';
import { evidenceOf, hasWritten } from '../board/run';
import { arenaReport } from '../workflows/arena';
import { openings } from '../workflows/decide';
import { bothPlans } from '../workflows/max';
import { loadRun, type Project } from './project';
import { viewRun } from './view';

export interface Bar {
  task?: string;
  step: Step;
  fromMs: number;
  /** Absent while it is under way. */
  toMs?: number;
  failed?: boolean;
}

export type RunDetail = ReturnType<typeof runDetail>;
export type TaskDetail = RunDetail['tasks'][number];

export function runDetail(project: Project, runId: string) {
  const view = viewRun(project, runId);
  const run = loadRun(project, runId);
  const { timeline, handoffs } = readPast(project, runId);
  const activities = new Map(project.owners.live(runId).map(({ task, activity }) => [task, activity]));
  const isLive = view.status === 'running' || view.status === 'needs_lead';
  const tasks = view.tasks.flatMap((shown) => {
    const task = run.tasks.get(shown.task_id);
    if (!task) return [];
    const { spec, span, workMs, step, merges, lastSeq, answeredBy = spec.agent } = task;
    const { review, verify } = evidenceOf(task);
    return {
      ...shown,
      spec,
      workMs,
      lastSeq,
      answeredBy,
      wasReopened: merges.length > (task.round.isMerged ? 1 : 0),
      step: isLive ? step : undefined,
      activity: activities.get(spec.id) ?? undefined,
      handoffs: handoffs.get(spec.id) ?? [],
      summary: review?.summary,
      verify: (run.spec.isolated ? undefined : run.verify) ?? verify,
      diffKey: span && (span.before !== span.after || merges.length > 0) ? `${span.before} ${span.after}` : undefined,
    };
  });
  return {
    ...view,
    tasks,
    timeline,
    verify: run.verify,
    goal: run.spec.goal,
    after: run.spec.after?.run,
    isIsolated: run.spec.isolated,
    /** What the diff's paths have before those that are relative to `cd`. */
    folder: relative(project.root, run.spec.cwd).replaceAll(sep, '/'),
    startedAtMs: run.startedAtMs,
    updatedAtMs: run.updatedAtMs,
    openings: isLive ? openings(run) : [],
    canUndo: hasWritten(run) && run.undos.length === 0 && run.busy.steps === 0,
    diffKey: run.integration?.changedFiles.length ? run.integration.head : undefined,
    arena: run.spec.mode === 'arena' ? { rounds: run.debate, report: arenaReport(run) } : undefined,
    plans: bothPlans(run),
  };
}

function readPast({ log }: Project, runId: string): { timeline: Bar[]; handoffs: Map<string, Handoff[]> } {
  const timeline: Bar[] = [];
  const open = new Map<string | undefined, Bar>();
  const handoffs = new Map<string, Handoff[]>();
  for (const { atMs, event } of log.events(runId)) {
    const { task } = event;
    if (event.type === 'handoff' && task) handoffs.set(task, [...(handoffs.get(task) ?? []), event.handoff]);
    if (event.type === 'step_finished') Object.assign(open.get(task) ?? {}, { toMs: atMs, failed: !!event.failure });
    if (event.type === 'verified' && !event.result.passed) Object.assign(open.get(task) ?? {}, { failed: true });
    if (event.type !== 'step_started') continue;
    const bar = { task, step: event.step, fromMs: atMs };
    open.set(task, bar);
    timeline.push(bar);
  }
  return { timeline, handoffs };
}

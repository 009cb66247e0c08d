import type { VNode } from 'preact';
import type { RunDetail } from '../../runs/detail';
import { Arena } from './arena';
import { Board } from './board';
import { Decisions } from './decisions';
import { DiffView } from './diff';
import { count, moment, money } from './format';
import { Graph } from './graph';
import { History } from './history';
import { Badge, Problem, Section, StatusBadge, Verify } from './parts';
import { Plans } from './plans';
import { link } from './route';
import { apiUrl, useData, useNow } from './server';
import { TaskPanel } from './task';
import { Timeline } from './timeline';
import { t, type Word } from './words';

const TITLE_CHARS = 200;

interface Props {
  project: string;
  runId: string;
  taskId: string | undefined;
  version: number;
}

export function RunPage({ project, runId, taskId, version }: Props): VNode {
  const path = [project, 'runs', runId];
  const { data: run, error } = useData<RunDetail>(apiUrl(path), version);
  const now = useNow(run?.tasks.some(({ step }) => step) ?? false);
  if (!run) {
    return (
      <main>
        <Problem text={error} />
      </main>
    );
  }
  const work = run.tasks.filter(({ spec }) => spec.kind === 'work');
  const task = run.tasks.find(({ task_id }) => task_id === taskId) ?? (work.length === 1 ? work[0] : undefined);
  const taskLink = (id: string): string => (id === taskId ? link(...path) : link(...path, id));
  return (
    <main>
      <a class="back" href={link(project, 'runs')}>
        {t('back')}
      </a>
      <Summary run={run} />
      <Decisions run={run} url={apiUrl([...path, 'act'])} />
      {run.arena && <Arena arena={run.arena} tasks={run.tasks} />}
      {run.plans && <Plans plans={run.plans} />}
      {run.mode !== 'direct' && <Board run={run} selected={task?.task_id} taskLink={taskLink} now={now} />}
      {task && <TaskPanel key={task.task_id} task={task} path={path} isChosen={task.task_id === taskId} />}
      {work.some(({ spec }) => spec.dependsOn.length > 0) && <Graph tasks={work} taskLink={taskLink} />}
      {run.tasks.length > 1 && <Timeline run={run} now={now} />}
      {!task && run.diffKey && (
        <Section title={t('allChanges')}>
          <DiffView url={apiUrl([...path, 'diff'])} version={run.diffKey} findings={[]} />
        </Section>
      )}
      <History path={path} taskId={run.tasks.length > 1 ? task?.task_id : undefined} revision={run.revision} />
    </main>
  );
}

function Summary({ run }: { run: RunDetail }): VNode {
  const { usage, goal } = run;
  const title = goal.trim().split('\n', 1)[0]?.slice(0, TITLE_CHARS);
  const facts = [
    t(run.mode as Word),
    moment(run.startedAtMs),
    `${t('turns')} ${usage.turns}`,
    `${t('tokens')} ${count(usage.input_tokens + usage.output_tokens)}`,
    `${t('cost')} ${money(usage.cost_usd, Boolean(usage.unpriced_turns))}`,
  ];
  return (
    <div class="summary">
      <h1>{title}</h1>
      <p class="meta">
        <StatusBadge status={run.status} mode={run.mode} />
        {run.undone && <Badge word="undone" />}
        <span>{facts.join(' · ')}</span>
        <code>{run.run}</code>
      </p>
      {title !== goal.trim() && (
        <details>
          <summary>{t('more')}</summary>
          <p class="prose">{goal}</p>
        </details>
      )}
      {!run.undone && <Problem text={run.reason} />}
      {run.warnings?.map((text) => (
        <p key={text} class="notice warn">
          {text}
        </p>
      ))}
      {run.kept_at && (
        <p class="quiet">
          {t('keptAt')} <code>{run.kept_at}</code>
        </p>
      )}
      {run.verify && <Verify title="verify_all" result={run.verify} />}
    </div>
  );
}

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RunDetail } from '../../runs/detail';
import { Arena } from './arena';
import { Board } from './board';
import { Decisions } from './decisions';
import { DecisionDialog } from './dialog';
import { DiffView } from './diff';
import type { Line } from './diff-model';
import type { Draft } from './drafts';
import { addComment, canFollowUp, messageFor, taskWith } from './drafts';
import { Omissions, Verify } from './evidence';
import { count, moment, money } from './format';
import { Graph } from './graph';
import { History } from './history';
import { Markdown } from './markdown';
import { Problem, Section, StatusBadge, Tag } from './parts';
import { inWords } from './phrases';
import { Plans } from './plans';
import type { Route } from './route';
import { link } from './route';
import { RunContext } from './run-context';
import { apiUrl, useData, useNow } from './server';
import { TaskPanel } from './task';
import { Timeline } from './timeline';
import { t, type Word } from './words';

const TITLE_CHARS = 200;

interface Props {
  project: string;
  runId: string;
  route: Route;
  version: number;
}

export function RunPage({ project, runId, route, version }: Props): VNode {
  const path = [project, 'runs', runId];
  const { data: run, error } = useData<RunDetail>(apiUrl(path), version);
  const now = useNow(run?.tasks.some(({ step }) => step) ?? false);
  const [draft, setDraft] = useState<Draft>();
  if (!run) {
    return (
      <main>
        <Problem text={error} />
      </main>
    );
  }
  const work = run.tasks.filter(({ spec }) => spec.kind === 'work');
  const task = run.tasks.find(({ task_id }) => task_id === route.task) ?? (work.length === 1 ? work[0] : undefined);
  const taskLink = (id: string): string => (id === route.task ? link(...path) : link(...path, id));
  const decide = (chosen: Omit<Draft, 'revision'>): void => setDraft({ ...chosen, revision: run.revision });
  const commentOn = (taskId: string | undefined, file: string, line: Line): void => {
    addComment(run.run, file, line);
    // A task that others are building on cannot be reopened.
    decide(messageFor(run, taskId ?? taskWith(run, file)) ?? { choice: 'note' });
  };
  const takesComments = run.openings.length > 0 || canFollowUp(run);
  return (
    <RunContext.Provider value={{ run, path, now, decide, commentOn: takesComments ? commentOn : undefined }}>
      <main>
        <a class="back" href={link(project, 'runs')}>
          {t('back')}
        </a>
        <Summary run={run} project={project} />
        <Decisions />
        {run.arena && <Arena arena={run.arena} tasks={run.tasks} />}
        {run.plans && <Plans plans={run.plans} />}
        {run.mode !== 'direct' && <Board run={run} selected={task?.task_id} taskLink={taskLink} now={now} />}
        {task && <TaskPanel key={task.task_id} task={task} isChosen={task.task_id === route.task} />}
        {work.some(({ spec }) => spec.dependsOn.length > 0) && <Graph tasks={work} taskLink={taskLink} />}
        <Timeline run={run} now={now} />
        {!task && run.diffKey && (
          <Section title={t('allChanges')}>
            <DiffView
              version={`${run.diffKey} ${run.status}`}
              findings={work.flatMap(({ findings = [] }) => findings)}
            />
          </Section>
        )}
        <History taskId={run.tasks.length > 1 ? task?.task_id : undefined} filters={route.filters} />
        {draft && <DecisionDialog draft={draft} onChange={setDraft} />}
      </main>
    </RunContext.Provider>
  );
}

function Summary({ run, project }: { run: RunDetail; project: string }): VNode {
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
        <StatusBadge status={run.status} mode={run.mode} undone={run.undone} />
        {run.forced && <Tag tone="bad">{t('forced')}</Tag>}
        <span>{facts.join(' · ')}</span>
        <code>{run.run}</code>
        {run.after && (
          <a class="link" href={link(project, 'runs', run.after)}>
            {t('follows', run.after)}
          </a>
        )}
      </p>
      {title !== goal.trim() && (
        <details>
          <summary>{t('more')}</summary>
          <Markdown text={goal} />
        </details>
      )}
      {!run.undone && <Problem text={run.reason} />}
      {run.commit && <p class="notice good">{t('committedAs', run.commit.slice(0, 12), run.branch ?? 'HEAD')}</p>}
      <Omissions title="notLanded" items={run.not_landed} />
      <Omissions title="notUndone" items={run.not_undone} />
      {run.tasks.length > 1 && (
        <Omissions title="weakened" items={run.tasks.flatMap(({ weakened_checks = [] }) => weakened_checks)} />
      )}
      {run.warnings?.map((text) => (
        <p key={text} class="notice warn">
          {inWords(text)}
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

import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { TaskDetail } from '../../runs/detail';
import { DiffView } from './diff';
import { ChangedFiles, Omissions, PathNotice } from './evidence';
import { moment } from './format';
import { Folded } from './markdown';
import { Section } from './parts';
import { inWords } from './phrases';
import { Rounds } from './rounds';
import { t, taskName } from './words';

export function TaskPanel({ task, isChosen }: { task: TaskDetail; isChosen: boolean }): VNode {
  const { task_id, spec, step, diffKey, changed_files: files, escalated_from, waiting_until } = task;
  const top = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (isChosen) top.current?.scrollIntoView({ block: 'nearest' });
  }, [isChosen]);
  const place = task.kept_at ?? task.worktree;
  const reviewers = (spec.reviewers ?? [spec.reviewer]).join(', ');
  return (
    <Section
      title={`${t('task')}: ${taskName(task_id)}`}
      aside={<span class="quiet">{[task.answeredBy, reviewers].filter(Boolean).join(' → ')}</span>}
    >
      <div class="panel">
        <div ref={top} class="summary">
          {task_id !== 'main' && <Folded text={spec.goal} />}
          {step && (
            <p class="notice busy activity clip">{`${t(step.kind)}${task.activity ? `: ${inWords(task.activity)}` : ''}`}</p>
          )}
          {waiting_until && <p class="notice busy">{t('waitingUntil', moment(waiting_until))}</p>}
          {escalated_from && <p class="notice warn">{t('escalatedFrom', spec.agent, escalated_from.join(', '))}</p>}
          <PathNotice tone="bad" title="outOfScope" paths={task.out_of_scope} />
          <Omissions title="weakened" items={task.weakened_checks} />
          <Omissions title="notLanded" items={task.not_landed} />
          {place && <p class="quiet">{`${t('keptAt')} ${place}`}</p>}
          {files?.length === 0 && !task.wasReopened && <p class="quiet">{t('noChanges')}</p>}
          {files && files.length > 0 && !diffKey && <ChangedFiles title="changes" files={files} />}
        </div>
        {task.wasReopened && diffKey && (
          <div>
            <h3>{t('allOfTask')}</h3>
            <DiffView task={task_id} version={diffKey} findings={[]} />
          </div>
        )}
        <Rounds task={task} />
      </div>
    </Section>
  );
}

import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Handoff } from '../../board/answers';
import type { TaskDetail } from '../../runs/detail';
import { DiffView, FindingNote } from './diff';
import { Bullets, Section, Tag, Verify } from './parts';
import { apiUrl } from './server';
import { t, taskName } from './words';

export function TaskPanel({ task, path, isChosen }: { task: TaskDetail; path: string[]; isChosen: boolean }): VNode {
  const { task_id, spec, step, verdict, findings = [], handoffs, diffKey } = task;
  const top = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (isChosen) top.current?.scrollIntoView({ block: 'nearest' });
  }, [isChosen]);
  const place = task.kept_at ?? task.worktree;
  return (
    <Section
      title={`${t('task')}: ${taskName(task_id)}`}
      aside={<span class="quiet">{[spec.agent, spec.reviewer].filter(Boolean).join(' → ')}</span>}
    >
      <div class="panel">
        <div ref={top}>
          {task_id !== 'main' && <p class="prose">{spec.goal}</p>}
          {step && <p class="notice busy activity">{`${t(step.kind)}${task.activity ? `: ${task.activity}` : ''}`}</p>}
          {place && <p class="quiet">{`${t('keptAt')} ${place}`}</p>}
        </div>
        {task.result && (
          <div>
            <h3>{t('result')}</h3>
            <p class="prose">{task.result}</p>
          </div>
        )}
        {handoffs.length > 0 && (
          <div>
            <h3>{t('handoffs')}</h3>
            {handoffs.map((handoff, at) => (
              <HandoffView key={at} handoff={handoff} number={at + 1} isLatest={at === handoffs.length - 1} />
            ))}
          </div>
        )}
        {task.verify && <Verify title="verify" command={spec.verify} result={task.verify} />}
        {verdict && (
          <div>
            <h3>
              {t('review')} <Tag tone={verdict === 'approve' || verdict === 'suggest' ? 'good' : 'warn'}>{verdict}</Tag>
            </h3>
            {!task.result?.includes(task.summary ?? '') && <p class="prose">{task.summary}</p>}
            {!diffKey && findings.map((finding) => <FindingNote key={finding.issue} finding={finding} />)}
          </div>
        )}
        {task.changed_files && (
          <div>
            <h3>{t('changes')}</h3>
            {diffKey ? (
              <DiffView url={apiUrl([...path, 'diff'], { task: task_id })} version={diffKey} findings={findings} />
            ) : (
              <p class="quiet">{t('noChanges')}</p>
            )}
          </div>
        )}
      </div>
    </Section>
  );
}

function HandoffView({ handoff, number, isLatest }: { handoff: Handoff; number: number; isLatest: boolean }): VNode {
  return (
    <details open={isLatest}>
      <summary>
        {`#${number} `}
        <Tag tone={handoff.status === 'done' ? 'good' : 'warn'}>{handoff.status}</Tag>
      </summary>
      <div class="side-by-side">
        <Bullets title="completed" items={handoff.completed} />
        <Bullets title="pending" items={handoff.pending} />
        <Bullets title="decisions" items={handoff.decisions} />
        <Bullets title="question" items={handoff.question ? [handoff.question] : []} />
      </div>
    </details>
  );
}

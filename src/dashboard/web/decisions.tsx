import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { RunDetail, TaskDetail } from '../../runs/detail';
import { Problem, Tag } from './parts';
import { ApiError, request } from './server';
import { t, taskName } from './words';

type Action = 'answer' | 'approve' | 'revise' | 'resume' | 'cancel' | 'undo';

/** A decision being made. It keeps the revision that the user saw, though the page moves on behind it. */
interface Draft {
  action: Action;
  task?: TaskDetail;
  revision: number;
}

const labelOf = ({ action, task }: Omit<Draft, 'revision'>) =>
  action !== 'approve' || !task ? action : task.spec.kind === 'plan' ? 'approvePlan' : 'waive';

export function Decisions({ run, url }: { run: RunDetail; url: string }): VNode {
  const [draft, setDraft] = useState<Draft>();
  const button = (action: Action, task?: TaskDetail): VNode => {
    const label = labelOf({ action, task });
    const isMain = /^(?:answer|approve|approvePlan|resume)$/.test(label);
    return (
      <button
        key={`${action} ${task?.task_id}`}
        type="button"
        class={isMain ? 'primary' : ''}
        onClick={() => setDraft({ action, task, revision: run.revision })}
      >
        {t(label)}
        {action === 'revise' && run.tasks.length > 1 && task ? `: ${taskName(task.task_id)}` : ''}
      </button>
    );
  };
  const open = run.openings.map(({ type, next, task: id }) => ({
    isAwaited: type === 'await_lead',
    awaitsPlan: type === 'await_lead' && next.length === 1 && next[0] === 'plan',
    task: run.tasks.find(({ task_id }) => task_id === id),
    actions: next.filter((action): action is Action => action !== 'plan' && action !== 'note'),
  }));
  const isStuck = ({ task }: (typeof open)[number]): boolean => Boolean(task?.question ?? task?.cause);
  const rest = open.filter((opening) => !isStuck(opening)).sort((a, b) => Number(b.isAwaited) - Number(a.isAwaited));
  const buttons = rest.flatMap(({ actions, task }) => actions.map((action) => button(action, task)));
  const revisions = buttons.filter(({ key }) => key.startsWith('revise'));

  return (
    <>
      {open.filter(isStuck).map(({ task, actions }) => (
        <div key={`${task?.task_id} ${actions}`} class="notice warn ask">
          <div>
            <strong>{taskName(task?.task_id ?? '')}</strong> <Tag tone="warn">{task?.cause ?? t('question')}</Tag>
            <p class="prose">{task?.question ?? task?.reason}</p>
          </div>
          <div class="buttons">{actions.map((action) => button(action, task))}</div>
        </div>
      ))}
      {open.some(({ awaitsPlan }) => awaitsPlan) && (
        <p class="notice warn">{t('planFromLead').replace('RUN', run.run)}</p>
      )}
      <div class="buttons">
        {run.status === 'interrupted' && run.next.includes('resume') && button('resume')}
        {buttons.filter((found) => revisions.length === 1 || !revisions.includes(found))}
        {run.canUndo && button('undo')}
        {run.next.includes('cancel') && button('cancel')}
        {revisions.length > 1 && (
          <details>
            <summary class="button">{t('revise')}</summary>
            <div class="buttons">{revisions}</div>
          </details>
        )}
      </div>
      {draft && <Confirm draft={draft} url={url} onClose={() => setDraft(undefined)} />}
    </>
  );
}

function Confirm({ draft, url, onClose }: { draft: Draft; url: string; onClose(): void }): VNode {
  const { action, task, revision } = draft;
  const dialog = useRef<HTMLDialogElement>(null);
  const [text, setText] = useState('');
  const [error, setError] = useState<string>();
  const [isBusy, setBusy] = useState(false);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const label = labelOf(draft);
  const needsText = action === 'answer' || action === 'revise';

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    setBusy(true);
    try {
      // A running run moves on all the time, and stopping it must still work.
      await request(url, { action, text, task: task?.task_id, revision: action === 'cancel' ? undefined : revision });
      dialog.current?.close();
    } catch (refusal) {
      setError(refusal instanceof ApiError && refusal.isStale ? t('stale') : (refusal as Error).message);
      setBusy(false);
    }
  }

  return (
    <dialog ref={dialog} onClose={onClose} aria-label={t(label)}>
      <form onSubmit={submit}>
        <h2>{t(label)}</h2>
        {action === 'answer' && <p class="prose notice">{task?.question ?? task?.reason}</p>}
        <p class="quiet">{t(`${label}Help`)}</p>
        {needsText && (
          <textarea
            aria-label={t(label)}
            required
            rows={5}
            value={text}
            onInput={(event) => setText(event.currentTarget.value)}
          />
        )}
        <Problem text={error} />
        <div class="buttons">
          <button type="submit" class="primary" disabled={isBusy}>
            {t(label)}
          </button>
          <button type="button" onClick={() => dialog.current?.close()}>
            {t('close')}
          </button>
        </div>
      </form>
    </dialog>
  );
}

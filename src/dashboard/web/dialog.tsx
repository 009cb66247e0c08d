import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { LANDINGS, type Landing } from '../../base/vocabulary';
import type { RunDetail } from '../../runs/detail';
import type { Preview } from '../../runs/preview';
import { type Choice, type Draft, decisionOf, isMessage, messageFor, savedText, saveText } from './drafts';
import { ChangedFiles, Omissions, PathNotice } from './evidence';
import { Markdown } from './markdown';
import { inWords } from './phrases';
import { link } from './route';
import { useRunContext } from './run-context';
import { ApiError, apiUrl, request, useData } from './server';
import { t } from './words';

const PREVIEWED: Partial<Record<Choice, 'approve' | 'cancel' | 'undo'>> = {
  approve: 'approve',
  force: 'approve',
  cancel: 'cancel',
  undo: 'undo',
};

interface Props {
  draft: Draft;
  /** With nothing, the dialog has closed. */
  onChange(draft?: Draft): void;
}

export function DecisionDialog({ draft, onChange }: Props): VNode {
  const { run, path } = useRunContext();
  const { choice } = draft;
  const dialog = useRef<HTMLDialogElement>(null);
  const [text, setText] = useState(isMessage(choice) ? savedText(run.run) : '');
  const [chosenLand, setLand] = useState<Landing>();
  const [refusal, setRefusal] = useState<{ summary: string; detail?: string }>();
  const [isBusy, setBusy] = useState(false);
  const action = PREVIEWED[choice];
  const preview = useData<Preview>(action && apiUrl([...path, 'preview'], { action }), refusal);
  const land = chosenLand ?? preview.data?.land;
  const asked = run.tasks.find(({ task_id }) => task_id === draft.task);
  const fixesFindings = choice === 'followUp' && run.tasks.some(({ findings }) => findings?.length);
  useLayoutEffect(() => dialog.current?.showModal(), []);

  function type(typed: string): void {
    setText(typed);
    if (isMessage(choice)) saveText(run.run, typed);
  }

  async function send(): Promise<void> {
    if (choice !== 'followUp') return request(apiUrl([...path, 'act']), { ...decisionOf(draft, run), text, land });
    const started = await request<{ run: string }>(apiUrl([...path, 'follow-up']), { goal: text });
    location.assign(link(...path.slice(0, -1), started.run));
  }

  /** Words can still be sent, on the state that the user now sees. Any other decision must be made anew. */
  async function catchUp(): Promise<void> {
    if (!isMessage(choice)) return setRefusal({ summary: t('stale') });
    const current = await request<RunDetail>(apiUrl(path));
    const way = choice === 'note' && current.next.includes('cancel') ? draft : messageFor(current, draft.task);
    if (way) onChange({ ...way, revision: current.revision });
    setRefusal({ summary: t(way ? 'staleText' : 'staleKept') });
  }

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    setBusy(true);
    try {
      await send();
      type('');
      dialog.current?.close();
    } catch (error) {
      const offline = { summary: t('offlineHelp') };
      if (!(error instanceof ApiError)) setRefusal(offline);
      else if (error.isStale) await catchUp().catch(() => setRefusal(offline));
      else setRefusal({ summary: t('refused'), detail: inWords(error.message) });
    }
    setBusy(false);
  }

  return (
    <dialog ref={dialog} onClose={() => onChange()} aria-label={t(choice)}>
      <form onSubmit={submit}>
        <h2>{t(choice)}</h2>
        {choice === 'answer' && (
          <div class="notice">
            <Markdown text={asked?.question ?? inWords(asked?.reason ?? '')} />
          </div>
        )}
        <p class="quiet">{t(`${choice}Help`)}</p>
        {action && <Effects action={action} {...preview} />}
        {land && (
          <label class="field">
            {t('landAs')}
            <select value={land} onChange={(event) => setLand(event.currentTarget.value as Landing)}>
              {LANDINGS.map((name) => (
                <option key={name} value={name}>
                  {t(`${name}Landing`)}
                </option>
              ))}
            </select>
          </label>
        )}
        {(isMessage(choice) || (land && land !== 'tree')) && (
          <textarea
            aria-label={t(land ? 'commitMessage' : choice)}
            placeholder={land && t('commitMessage')}
            required={!land && !fixesFindings}
            rows={land ? 3 : 6}
            value={text}
            onInput={(event) => type(event.currentTarget.value)}
          />
        )}
        {refusal && (
          <div class="notice bad" role="alert">
            <strong>{refusal.summary}</strong>
            <p class="prose">{refusal.detail}</p>
          </div>
        )}
        <div class="buttons">
          <button
            type="submit"
            class="primary"
            disabled={isBusy || (action === 'approve' && !preview.data && !preview.error)}
          >
            {t(choice)}
          </button>
          <button type="button" onClick={() => dialog.current?.close()}>
            {t('close')}
          </button>
        </div>
      </form>
    </dialog>
  );
}

function Effects({
  action,
  data,
  error,
}: {
  action: 'approve' | 'cancel' | 'undo';
  data?: Preview;
  error?: string;
}): VNode {
  const { run } = useRunContext();
  if (!data) return <p class="quiet">{error ? `${t('noPreview')} ${error}` : t('loading')}</p>;
  const isApart = run.isIsolated && action !== 'undo';
  const titles = {
    approve: isApart ? 'willLand' : 'inYourTree',
    cancel: isApart ? 'willNotLand' : 'staysInTree',
    undo: 'willChange',
  } as const;
  return (
    <>
      {data.files.length > 0 && <ChangedFiles title={titles[action]} files={data.files} />}
      {data.files.length + data.conflicts.length === 0 && <p>{t('noFiles')}</p>}
      <PathNotice tone="warn" title={action === 'undo' ? 'editedSince' : 'drift'} paths={data.drift} />
      <PathNotice tone="bad" title="conflicts" paths={data.conflicts} />
      {action === 'approve' && (
        <Omissions title="notLanded" items={run.tasks.flatMap(({ not_landed = [] }) => not_landed)} />
      )}
      {action === 'approve' && (
        <Omissions title="weakened" items={run.tasks.flatMap(({ weakened_checks = [] }) => weakened_checks)} />
      )}
    </>
  );
}

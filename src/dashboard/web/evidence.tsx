import type { VNode } from 'preact';
import type { ChangedFile, Omission, VerifyResult } from '../../board/evidence';
import { count } from './format';
import type { Tone } from './parts';
import { Badge, Tag } from './parts';
import { inWords } from './phrases';
import { t, type Word } from './words';

const MAX_LISTED = 100;

const More = ({ total }: { total: number }): VNode | null =>
  total > MAX_LISTED ? <li class="quiet">{t('andMore', count(total - MAX_LISTED))}</li> : null;

/** What passed need not be read. */
export const Verify = ({ title, command, result }: { title: Word; command?: string; result: VerifyResult }): VNode => (
  <details class="check" open={!result.passed}>
    <summary>
      <strong>{t(title)}</strong> {command && <code>{command}</code>}{' '}
      {result.passed ? <Badge word="passed" /> : <Tag tone="bad">{`${t('exitCode')} ${result.exit_code ?? '?'}`}</Tag>}{' '}
      {result.failed_before && <Tag tone="warn">{t('failedBefore')}</Tag>}
    </summary>
    <pre>{result.output || t('noOutput')}</pre>
  </details>
);

export const ChangedFiles = ({ title, files }: { title: Word; files: ChangedFile[] }): VNode => (
  <div>
    <h4>{t(title)}</h4>
    <ul class="files">
      {files.slice(0, MAX_LISTED).map(({ path, status, added, removed }) => (
        <li key={path}>
          <Badge word={status} /> <code>{path}</code> <span class="added">+{added}</span>{' '}
          <span class="removed">−{removed}</span>
        </li>
      ))}
      <More total={files.length} />
    </ul>
  </div>
);

export function Omissions({
  title,
  items = [],
  tone = 'warn',
}: {
  title: Word;
  items?: Omission[];
  tone?: Tone;
}): VNode | null {
  if (items.length === 0) return null;
  return (
    <div class={`notice ${tone}`}>
      <strong>{t(title)}</strong>
      <ul>
        {items.slice(0, MAX_LISTED).map(({ path, why }) => (
          <li key={`${path} ${why}`}>
            <code>{path}</code> {inWords(why)}
          </li>
        ))}
        <More total={items.length} />
      </ul>
    </div>
  );
}

export const PathNotice = ({ paths = [], ...rest }: { title: Word; paths?: string[]; tone: Tone }): VNode => (
  <Omissions {...rest} items={paths.map((path) => ({ path, why: '' }))} />
);

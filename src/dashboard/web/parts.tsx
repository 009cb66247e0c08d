import type { ComponentChildren, VNode } from 'preact';
import type { VerifyResult } from '../../board/evidence';
import { t, type Word } from './words';

export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'plain';

const TONES: Partial<Record<Word, Tone>> = {
  running: 'busy',
  needs_lead: 'warn',
  interrupted: 'bad',
  failed: 'bad',
  accepted: 'good',
  finished: 'good',
  passed: 'good',
  consensus: 'good',
  noConsensus: 'warn',
  agrees: 'good',
  differs: 'warn',
  silent: 'bad',
};

export const Tag = ({ tone = 'plain', children }: { tone?: Tone; children: ComponentChildren }): VNode => (
  <span class={`tag ${tone}`}>{children}</span>
);

export const Badge = ({ word }: { word: Word }): VNode => <Tag tone={TONES[word]}>{t(word)}</Tag>;

/** Nobody accepts a direct call: it only ends, perhaps with a review that asks for changes. */
export const StatusBadge = ({ status, mode }: { status: Word; mode: string }): VNode => (
  <Badge word={mode === 'direct' && status === 'accepted' ? 'finished' : status} />
);

export const Section = ({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}): VNode => (
  <section aria-label={title}>
    <div class="heading">
      <h2>{title}</h2>
      {aside}
    </div>
    {children}
  </section>
);

export function Bullets({ title, items }: { title: Word; items: string[] }): VNode | null {
  if (items.length === 0) return null;
  return (
    <div>
      <h4>{t(title)}</h4>
      <ul class="bullets">
        {items.map((item) => (
          <li key={item}>{item}</li>
        ))}
      </ul>
    </div>
  );
}

interface ChoiceProps {
  label: Word;
  value: string;
  options: [value: string, text: string][];
  onChange(value: string): void;
}

/** A filter. Its first, empty choice shows its name. */
export const Choice = ({ label, value, options, onChange }: ChoiceProps): VNode => (
  <select aria-label={t(label)} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
    <option value="">{t(label)}</option>
    {options.map(([key, text]) => (
      <option key={key} value={key}>
        {text}
      </option>
    ))}
  </select>
);

export const translated = (words: readonly Word[]): [string, string][] => words.map((word) => [word, t(word)]);

export const Search = ({ value, onChange }: { value: string; onChange(value: string): void }): VNode => (
  <input
    type="search"
    aria-label={t('search')}
    placeholder={t('search')}
    value={value}
    onInput={(event) => onChange(event.currentTarget.value)}
  />
);

export const Verify = ({ title, command, result }: { title: Word; command?: string; result: VerifyResult }): VNode => (
  <div>
    <h3>
      {t(title)}{' '}
      {result.passed ? <Badge word="passed" /> : <Tag tone="bad">{`${t('exitCode')} ${result.exit_code}`}</Tag>}
    </h3>
    {(command || result.output) && <pre>{[command && `$ ${command}`, result.output].filter(Boolean).join('\n')}</pre>}
  </div>
);

export const Problem = ({ text }: { text: string | undefined }): VNode | null =>
  text ? (
    <p class="notice bad" role="alert">
      {text}
    </p>
  ) : null;

import type { VNode } from 'preact';
import type { Entry } from '../../board/history';
import { moment } from './format';
import { Folded } from './markdown';
import { Choice, Problem, Search, Section, Tag, translated, VERDICT_WORDS } from './parts';
import { inWords } from './phrases';
import { setFilter } from './route';
import { useRunContext } from './run-context';
import { apiUrl, useData } from './server';
import { t, taskName } from './words';

const ACTORS = ['lead', 'worker', 'reviewer', 'system'] as const;
const AMOUNTS = ['5', '20', '100', '1000'];

export function History({ taskId, filters: chosen }: { taskId: string | undefined; filters: URLSearchParams }): VNode {
  const { path, run } = useRunContext();
  const [search, from, last] = ['search', 'from', 'last'].map((name) => chosen.get(`message-${name}`) ?? '') as [
    string,
    string,
    string,
  ];
  const filter = { search, from, last };
  const set = (name: keyof typeof filter) => (value: string) => setFilter(`message-${name}`, value);
  const { data: entries, error } = useData<Entry[]>(
    apiUrl([...path, 'history'], { ...filter, task: taskId }),
    run.revision,
  );
  const filters = (
    <div class="filters">
      <Search value={filter.search} onChange={set('search')} />
      <Choice label="from" value={filter.from} options={translated(ACTORS)} onChange={set('from')} />
      <Choice
        label="last"
        value={filter.last}
        options={AMOUNTS.map((amount) => [amount, `${t('last')} ${amount}`])}
        onChange={set('last')}
      />
    </div>
  );
  return (
    <Section title={t('history')} aside={filters}>
      <Problem text={error} />
      <ol class="panel messages">
        {entries?.map(({ at, from, task, type, text }, position) => (
          <li key={position}>
            <span class="meta">
              <strong>{t(from)}</strong>
              <Tag>{inWords(type)}</Tag>
              {task && task !== 'main' && <span>{taskName(task)}</span>}
              <time dateTime={at}>{moment(at)}</time>
            </span>
            {text && <EntryText type={type} text={text} />}
          </li>
        ))}
        {entries?.length === 0 && <li class="quiet">{t('noMatch')}</li>}
      </ol>
    </Section>
  );
}

/** Some entries start with a word of ours, and label their parts with others. */
function EntryText({ type, text }: Pick<Entry, 'type' | 'text'>): VNode {
  if (['goal', 'reply', 'answer', 'revise', 'note'].includes(type)) return <Folded text={text} />;
  const worded = text
    .replace(/^(?:approve|suggest|revise)(?=: )/, (verdict) => t(VERDICT_WORDS[verdict as 'approve']))
    .replace(/^(?:exit code|[a-z_]+(?=$|: |\n))/, inWords)
    .replace(/^(?:completed|pending|decisions|files|question|objections|minority|disagreements)(?=: )/gm, inWords);
  return type === 'verify' ? <pre>{worded}</pre> : <p class="prose">{inWords(worded)}</p>;
}

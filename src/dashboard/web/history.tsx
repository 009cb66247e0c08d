import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Entry } from '../../board/history';
import { moment } from './format';
import { Choice, Problem, Search, Section, Tag, translated } from './parts';
import { apiUrl, useData } from './server';
import { t, taskName } from './words';

const ACTORS = ['lead', 'worker', 'reviewer', 'system'] as const;
const AMOUNTS = ['5', '20', '100', '1000'];

export function History({
  path,
  taskId,
  revision,
}: {
  path: string[];
  taskId: string | undefined;
  revision: number;
}): VNode {
  const [filter, setFilter] = useState({ search: '', from: '', last: '' });
  const set = (name: keyof typeof filter) => (value: string) => setFilter({ ...filter, [name]: value });
  const { data: entries, error } = useData<Entry[]>(
    apiUrl([...path, 'history'], { ...filter, task: taskId }),
    revision,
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
              <Tag>{type}</Tag>
              {task && task !== 'main' && <span>{taskName(task)}</span>}
              <time dateTime={at}>{moment(at)}</time>
            </span>
            {text && <p class="prose">{text}</p>}
          </li>
        ))}
        {entries?.length === 0 && <li class="quiet">{t('noMatch')}</li>}
      </ol>
    </Section>
  );
}

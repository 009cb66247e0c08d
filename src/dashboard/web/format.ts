import { language, t } from './words';

export function duration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export const count = (value: number): string => new Intl.NumberFormat(language, { notation: 'compact' }).format(value);

/** An unknown cost is never shown as zero, and a partly known one says so. */
export function money(usd: number | null | undefined, isPartial = false): string {
  if (usd == null) return t('unknown');
  return `$${usd.toFixed(usd < 1 ? 4 : 2)}${isPartial ? ` + ${t('unknown')}` : ''}`;
}

export function moment(when: string | number): string {
  const date = new Date(when);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(language, {
    ...(!isToday && { month: 'short', day: 'numeric' }),
    hour: '2-digit',
    minute: '2-digit',
    hourCycle: 'h23',
  });
}

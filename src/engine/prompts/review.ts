import type { Language } from '../../base/vocabulary';
import type { Patch } from '../../workspace/patch';
import { bullets, fenced, renderPrompt } from './templates';

const MAX_LISTED = 100;

export function reviewPrompt(lang: Language, brief: string, { files, leftOut }: Omit<Patch, 'changes'>): string {
  const text = files.map((file) => file.text).join('');
  const listed = leftOut.slice(0, MAX_LISTED).map(({ path, reason }) => `${JSON.stringify(path)}: ${reason}`);
  if (leftOut.length > MAX_LISTED) listed.push(`… +${leftOut.length - MAX_LISTED}`);
  return renderPrompt(lang, 'review', { brief, diff: fenced(text, 'diff'), left_out: bullets(listed) });
}

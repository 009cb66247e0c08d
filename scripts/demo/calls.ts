import { endingWith, inOrder, shell } from '../../tests/support/scripts';
import { FIRST_TRY, put, SECOND_TRY, VERIFY } from './project';

const FAULT = {
  severity: 'medium',
  file: 'src/slug.js',
  line: 2,
  issue: '"Hi!" becomes "hi-".',
  fix: 'Drop dashes at the ends.',
};

/** The coder writes, Codex finds a fault, and the coder fixes it in the same session. */
export async function directCalls(world, call): Promise<void> {
  const write = (content: string) => shell('coder', put('src/slug.js', content));
  world.scripts.coder = inOrder(write(FIRST_TRY), 'Implemented slug().', write(SECOND_TRY), 'Fixed the dashes.');
  world.scripts.codex = inOrder(
    endingWith({ verdict: 'revise', summary: 'Punctuation at the end leaves a dash.', findings: [FAULT] }, ''),
    endingWith({ verdict: 'approve', summary: 'The fault is gone.' }, ''),
  );
  const checks = { verify: VERIFY, write_scope: ['src'] };

  const written = await call('coder', { PROMPT: 'Implement slug() in src/slug.js.', ...checks });
  const review = await call('codex', { PROMPT: 'Review the new slug().', review: 'uncommitted' });
  await call('coder', { PROMPT: `Fix this: ${review.findings[0].issue}`, SESSION_ID: written.SESSION_ID, ...checks });
  await call('codex', { PROMPT: 'Review the fix.', review: 'uncommitted', SESSION_ID: review.SESSION_ID });
}

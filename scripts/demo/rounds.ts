import { endingWith, inOrder, shell } from '../../tests/support/scripts';
import { put, VERIFY } from './project';

const shorten = (cut: string): string => `exports.shorten = (slug, limit) => {
  if (slug.length <= limit) return slug;
  return ${cut};
};
`;

const FAULT = {
  severity: 'high',
  file: 'src/shorten.js',
  line: 3,
  issue: 'It cuts inside a word: `hello-world` becomes `hello-wo`.',
  fix: 'Cut at the last dash.',
};

/** A panel of two sends the first attempt back, and passes the second. */
export async function twoRounds(world, call): Promise<void> {
  const slowly = (reply: object) => ({ ...reply, delayMs: 700 });
  const done = (prose: string, item: string) => endingWith({ status: 'done', completed: [item] }, prose);
  world.scripts.coder = inOrder(
    slowly({ tool: { name: 'Read', input: { file_path: `${world.project}/src/slug.js` } } }),
    slowly(shell('coder', put('src/shorten.js', shorten('slug.slice(0, limit)')))),
    slowly(shell('coder', VERIFY)),
    done('Added `shorten(slug, limit)`.', 'A limit on the length'),
    slowly(shell('coder', put('src/shorten.js', shorten("slug.slice(0, slug.lastIndexOf('-', limit))")))),
    done('It now cuts at a **dash**.', 'Whole words only'),
  );
  for (const reviewer of ['codex', 'gemini']) {
    world.scripts[reviewer] = inOrder(
      endingWith({ verdict: 'revise', summary: 'Words are cut in half.', findings: [FAULT] }, ''),
      endingWith({ verdict: 'approve', summary: 'Correct.' }, ''),
    );
  }
  await call('team_start', {
    goal: 'Keep slugs under a length limit.',
    verify: VERIFY,
    reviewers: ['codex', 'gemini'],
  });
}

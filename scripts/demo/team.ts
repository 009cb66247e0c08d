import { setTimeout as sleep } from 'node:timers/promises';
import { endingWith, goalIn, handoff, inOrder, shell } from '../../tests/support/scripts';
import { put, VERIFY } from './project';
import { twoRounds } from './rounds';

const UNIQUE = `const { slug } = require('./slug');

exports.uniqueSlug = (title, taken) => {
  let candidate = slug(title);
  for (let n = 2; taken.includes(candidate); n++) candidate = \`\${slug(title)}-\${n}\`;
  return candidate;
};
`;

const WORK = {
  'Add uniqueSlug(title, taken).': put('src/unique.js', UNIQUE),
  'Add a command that prints a slug.': put('src/cli.js', "console.log(require('./slug').slug(process.argv[2]));\n"),
  'Document both in the README.': "echo 'Run `node src/cli.js TITLE`, or call `uniqueSlug`.' >> README.md",
};
const [UNIQUE_GOAL, CLI_GOAL, DOCS_GOAL] = Object.keys(WORK);
const HINT = {
  severity: 'low',
  file: 'src/unique.js',
  line: 5,
  issue: 'includes() scans the whole list each time.',
  fix: 'Take a Set.',
};

/** Leaves a run of each mode that needs the lead, for the dashboard to show. */
export async function teamRuns(world, call): Promise<void> {
  await debate(world, call);
  await twoPlans(world, call);

  world.scripts.coder = inOrder(
    handoff('blocked', { completed: [], question: 'Should "é" become "e", or be dropped?' }),
  );
  await call('team_start', { goal: 'Handle accented letters in slugs.', verify: VERIFY });

  world.scripts.coder = async ({ lastUserText, toolResults }) => {
    await sleep(600);
    const goal = goalIn(lastUserText);
    return toolResults.length > 0
      ? { text: handoff('done', { completed: [goal ?? 'What you asked for.'] }) }
      : shell('coder', WORK[goal] ?? "echo 'Changed by the demo.' >> NOTES.md");
  };
  world.scripts.codex = ({ lastUserText }) => {
    const hasHint = lastUserText.includes('b/src/unique.js');
    const review = hasHint
      ? { verdict: 'suggest', summary: 'Correct, but slow on long lists.', findings: [HINT] }
      : { verdict: 'approve', summary: 'Correct.' };
    return { text: endingWith(review), delayMs: 600 };
  };
  const tasks = [
    { task_id: 'unique', goal: UNIQUE_GOAL, write_scope: ['src/unique.js'] },
    { task_id: 'cli', goal: CLI_GOAL, write_scope: ['src/cli.js'] },
    { task_id: 'docs', goal: DOCS_GOAL, depends_on: ['unique', 'cli'] },
  ];
  await call('team_start', { goal: 'Add unique slugs and a command line.', mode: 'parallel', tasks, verify: VERIFY });
  await twoRounds(world, call);
}

async function debate(world, call): Promise<void> {
  const says = (position: string, agrees: boolean, objections = []) => endingWith({ position, agrees, objections });
  const breaksLinks = {
    claim: 'Renaming a page would break its links.',
    blocking: true,
    evidence: 'src/slug.js:2 uses only the title.',
  };
  world.scripts.coder = inOrder(
    says('Compute slugs from titles; nothing to keep in step.', false),
    says('Store the slug on first save. Stable links matter more.', true),
    endingWith({ summary: 'Store each slug on first save, so that renaming a page keeps its links.' }),
  );
  world.scripts.codex = inOrder(
    says('Store them.', false, [breaksLinks]),
    says('Store them, with a unique index.', true),
  );
  world.scripts.gemini = inOrder(
    says('Compute them until there are users.', false),
    says('Storing is right, but it can wait.', false),
  );
  const roles = [{ name: 'architect', agent: 'coder' }, { name: 'critic' }, { name: 'pragmatist', agent: 'gemini' }];
  await call('team_start', { goal: 'Should slugs be stored, or computed from titles?', mode: 'arena', roles });
}

async function twoPlans(world, call): Promise<void> {
  const column = { task_id: 'column', goal: 'Add a slug column.' };
  const backfill = { task_id: 'backfill', goal: 'Fill it in for old pages.', depends_on: ['column'] };
  const routes = { task_id: 'routes', goal: 'Look pages up by slug.' };
  world.scripts.codex = inOrder(
    endingWith({ tasks: [column, backfill, { ...routes, depends_on: ['backfill'] }] }, 'Old pages need slugs first.'),
  );
  await call('team_start', { goal: 'Move to stored slugs.', mode: 'max', tasks: [column, routes] });
}

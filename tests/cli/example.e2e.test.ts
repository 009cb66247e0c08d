import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { handoff, shell, verdict } from '../support/scripts';
import { newWorld } from '../support/setup';
import { ROOT, SERVER } from '../support/world';

const page = readFileSync(join(ROOT, 'docs/example.md'), 'utf8');
const blocksOf = (language) =>
  [...page.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'))].map(([, text]) => text);

function coder({ lastUserText, toolResults }) {
  if (toolResults.length > 0) return { text: handoff() };
  if (lastUserText.includes('Quote each field.')) return shell('coder', 'echo "// quoted" >> src/csv.js');
  if (lastUserText.includes('Commas.')) return shell('coder', 'mkdir -p src; echo "// commas" > src/csv.js');
  if (lastUserText.includes('Describe toCsv')) return shell('coder', 'mkdir -p docs; echo "# CSV" > docs/csv.md');
  return { text: handoff('blocked', { question: 'Commas or semicolons?' }) };
}

test("the commands of the manual's worked example do what it says", async () => {
  const world = await newWorld();
  world.write(join(world.home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n');
  world.commit({
    'package.json': '{"scripts": {"test": "node --test"}}',
    'a.test.js': "require('node:test')('a', () => {});",
    'notes.md': 'old\n',
  });
  world.git('branch', '-M', 'main');
  world.git('switch', '-qc', 'export');
  world.write('notes.md', 'mine\n');
  world.write('plan.json', blocksOf('json')[0]);
  world.scripts.coder = coder;
  world.scripts.codex = () => ({ text: verdict('approve') });

  const printed = {};
  let run = '';
  for (const line of blocksOf('sh').join('').trim().split('\n')) {
    const command = line.replace('ccg-mcp', `node ${SERVER}`).replace('RUN', run);
    const { code, stdout, stderr } = await world.run('sh', ['-c', command]);
    expect(code, `${line}\n${stdout}${stderr}`).toBe(0);
    printed[line.split(' ')[1]] = stdout;
    run ||= /\b[0-9a-f]{12}\b/.exec(printed.run ?? '')?.[0] ?? '';
  }

  expect(printed.inbox).toContain('Commas or semicolons?');
  expect(printed.diff).toContain('+// commas');
  expect(world.git('show', '--format=%s', '--name-only')).toBe('Add CSV export\n\ndocs/csv.md\nsrc/csv.js\n');
  expect(world.git('show', 'HEAD:src/csv.js')).toBe('// commas\n// quoted\n');
  expect(world.git('status', '--short')).toBe(' M notes.md\n?? .ccg.toml\n?? plan.json\n');
}, 240_000);

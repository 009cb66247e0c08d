import { expect, test } from 'vitest';
import { endingWith, inOrder, shell } from '../support/scripts';
import { held, newTeam } from '../support/team';

const ROLES = [
  { name: 'optimist', agent: 'coder' },
  { name: 'critic', agent: 'codex' },
  { name: 'outsider', agent: 'gemini', brief: 'Think of the users.' },
];
const says = (position, agrees, objections = []) => endingWith({ position, agrees, objections });
const SUMMARY = endingWith({ summary: 'Use SQLite.' });
const prompts = (api) => api.requests.map(({ lastUserText }) => lastUserText);

test('three vendors debate read-only, first alone and then seeing each other, also after a killed supervisor', async () => {
  const { world, start, act, status, supervisors } = await newTeam();
  const stall = held();
  const unproven = { claim: 'It feels slow.', blocking: true, evidence: '' };
  world.scripts.coder = inOrder(says('Coder-one', false), says('Coder-two', true), SUMMARY);
  world.scripts.codex = inOrder(
    shell('codex', 'touch x'),
    says('Codex-one', false),
    stall.script,
    says('Codex-two', true),
  );
  world.scripts.gemini = inOrder(says('Gemini-one', false), says('Gemini-two', false, [unproven]));
  const { run } = await start({ mode: 'arena', goal: 'SQLite or files?', roles: ROLES, wait_s: 0 });
  await stall.reached;
  // So that the one turn which is cut short is Codex's.
  await expect
    .poll(async () => (await status(run, { wait_s: 0 })).tasks.map(({ state }) => state), { timeout: 60_000 })
    .toEqual(['REVIEW', 'EXECUTE', 'REVIEW']);
  process.kill(supervisors()[0].pid, 'SIGKILL');
  expect((await status(run)).status).toBe('interrupted');

  const reply = await act(run, 'resume');
  expect(reply.report).toEqual({
    answered: ['optimist', 'critic', 'outsider'],
    failed: [],
    consensus: true,
    summary: 'Use SQLite.',
    minority: ['outsider: Gemini-two'],
    open_objections: [],
    concerns: [{ role: 'outsider', claim: 'It feels slow.' }],
    rounds: 2,
  });
  expect(JSON.stringify(reply)).not.toContain('Coder-');
  expect(prompts(world.apis.gemini)[0]).toMatch(/outsider.*Think of the users.*SQLite or files/s);
  expect(prompts(world.apis.gemini)[0]).not.toContain('-one');
  expect(
    prompts(world.apis.codex)
      .at(-1)
      .match(/\w+-(one|two)/g),
  ).toEqual(['Coder-one', 'Gemini-one']);
  expect(prompts(world.apis.coder)[2]).toMatch(/coordinator.*Coder-two.*Codex-two.*Gemini-two/s);
  expect(world.exists('x')).toBe(false);
  expect((await act(run, 'approve')).status).toBe('accepted');
});

test('the default roles stop early on agreement', async () => {
  const { world, start } = await newTeam();
  world.scripts.codex = ({ lastUserText }) => ({
    text: lastUserText.includes('coordinator') ? SUMMARY : says('Yes.', true),
  });
  const { report, usage } = await start({ mode: 'arena', rounds: 5 });
  expect(report).toMatchObject({ answered: ['architect', 'critic', 'pragmatist'], consensus: true, rounds: 1 });
  expect(usage.turns).toBe(4);
});

test('an objection with evidence stands, whatever the coordinator says', async () => {
  const { world, start } = await newTeam();
  const objection = { claim: 'It loses data.', blocking: true, evidence: 'db.ts:40' };
  world.scripts.coder = inOrder(says('Yes.', true), endingWith({ summary: 'All agree.', consensus: true }));
  world.scripts.codex = inOrder(says('Yes, but.', true, [objection]));
  const { report } = await start({ mode: 'arena', roles: ROLES.slice(0, 2), rounds: 1 });
  expect(report).toMatchObject({ consensus: false, open_objections: [{ role: 'critic', evidence: 'db.ts:40' }] });
});

test('a debater that fails or says nothing never counts as agreeing', async () => {
  const { world, start } = await newTeam();
  world.scripts.coder = inOrder({ status: 401 });
  world.scripts.codex = inOrder(says('Yes.', true), SUMMARY);
  world.scripts.gemini = inOrder('Hmm.');
  const { report } = await start({ mode: 'arena', roles: ROLES });
  expect(report).toMatchObject({
    answered: ['critic'],
    failed: ['optimist', 'outsider'],
    consensus: false,
    summary: 'Use SQLite.',
  });
  expect(prompts(world.apis.codex)[1]).toContain('must not be counted as agreeing: optimist, outsider');
});

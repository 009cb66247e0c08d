import assert from 'node:assert/strict';
import { glmError, historyOf, IMPATIENT, quotaUntil, THROTTLED } from '../../tests/support/backends';
import { handoff, shell } from '../../tests/support/scripts';
import type { Load } from './probes';

const FAILING_PERCENT = 30;

export async function failingBackend(world, { isShort, random }: Load): Promise<string> {
  const names = Array.from({ length: isShort ? 4 : 20 }, (_, n) => `file-${n}.txt`);
  const errors = [
    () => THROTTLED,
    () => glmError(529, 1305, '该模型当前访问量过大'),
    () => quotaUntil(Date.now() + 2000),
    () => ({ status: 429, message: 'concurrency allocated quota exceeded' }),
    () => ({ status: 429, message: 'The engine is currently overloaded' }),
    () => ({ status: 503, message: 'Service unavailable' }),
  ];
  const overflowed = new Set();
  const counts = { answered: 0, failed: 0 };
  world.commit();
  // Every error then reaches us, and none is cured by the CLI.
  world.configure({ coder: { ...IMPATIENT, price: { input: 1, output: 5 } } });
  world.scripts.coder = (request) => {
    const history = historyOf(request);
    const name = /Append to (file-\d+\.txt)/.exec(history)?.[1];
    if (random.int(100) < FAILING_PERCENT) {
      counts.failed++;
      const overflows = random.int(4) === 0 && !overflowed.has(name);
      if (overflows) overflowed.add(name);
      return overflows ? glmError(400, 1261, 'Prompt 超长') : random.pick(errors)();
    }
    counts.answered++;
    // It knows of its edit only from its history, or from the diff in a new session's brief.
    const hasEdited = history.includes('tool_result') || history.includes('+line');
    return hasEdited ? { text: handoff() } : shell('coder', `echo line >> ${name}`);
  };

  const { call } = await world.connect();
  const tasks = names.map((name) => ({ task_id: name, goal: `Append to ${name}` }));
  const { run } = await call('team_start', { goal: 'Go.', mode: 'parallel', reviewer: 'none', tasks, wait_s: 590 });
  const { status, usage } = await call('team_act', { run, action: 'approve', wait_s: 100 });
  assert.equal(status, 'accepted');
  for (const name of names) assert.equal(world.read(name), 'line\n');
  assert.deepEqual([usage.input_tokens, usage.output_tokens], [counts.answered * 100, counts.answered * 20]);
  assert.equal(usage.cost_usd, Number((counts.answered * 0.0002).toFixed(6)));
  const requests = counts.failed + counts.answered;
  return `${names.length} tasks in 2 lead calls, with ${counts.failed} of ${requests} requests failed; each edit made once, and the usage exact`;
}

import { expect, test } from 'vitest';
import { FailureError } from '../../src/base/failure';
import { ACTORS, STATES } from '../../src/board/events';
import { fold } from '../../src/board/reduce';
import { handoffOf, newLog, runSpec, taskSpec } from '../support/board';
import { seeded } from '../support/random';

// Written out again, so that a slip in the source's table cannot agree with itself.
const TRANSITIONS = [
  'PLAN>EXECUTE',
  'PLAN>BLOCKED',
  'EXECUTE>REVIEW',
  'EXECUTE>BLOCKED',
  'EXECUTE>PLAN_CHANGE',
  'REVIEW>PLAN',
  'REVIEW>EXECUTE',
  'REVIEW>BLOCKED',
  'BLOCKED>PLAN',
  'PLAN_CHANGE>PLAN',
  'PLAN_CHANGE>EXECUTE',
];

function randomEvent({ pick }) {
  const what = pick([
    ...Array(4).fill({ type: 'moved', to: pick(STATES), next: pick(['lead', 'worker', 'reviewer']) }),
    { type: 'handoff', handoff: handoffOf(pick(['done', 'blocked', 'plan_change'])) },
    { type: 'message', kind: 'answer', text: 'x' },
    { type: 'verdict', verdict: 'approve', summary: '', findings: [] },
    { type: 'step_started', step: 'work' },
    { type: 'step_finished' },
    { type: 'passed' },
  ]);
  return { ...what, actor: pick(ACTORS), task: pick(['a', 'a', 'b', 'b', 'unknown']) };
}

function expectLawful({ type, actor, to }, before, after) {
  if (type === 'moved' || after.state !== before.state) {
    expect(TRANSITIONS).toContain(`${before.state}>${to ?? after.state}`);
    expect(actor).toBe(before.nextActor);
  }
  if (type === 'handoff') expect(before.state === 'PLAN' || `${before.state} ${actor}` === 'EXECUTE worker').toBe(true);
  if (type === 'step_started') expect([before.state, actor]).toEqual(['EXECUTE', 'worker']);
  if (type === 'message' || type === 'verdict' || type === 'passed') {
    expect(actor).not.toBe('system');
    if (actor === 'worker') expect(['PLAN', 'BLOCKED', 'PLAN_CHANGE']).toContain(before.state);
  }
}

test('no illegal transition or write gets through, and folding the log gives the live state', () => {
  const log = newLog();
  const random = seeded(7);
  const seen = new Set();
  for (let round = 0; round < 25; round++) {
    const id = `run${round}`;
    log.start(id, runSpec(), [
      { type: 'tasks_planned', actor: 'lead', tasks: [taskSpec('a'), taskSpec('b')], dropped: [] },
    ]);
    for (let step = 0; step < 300; step++) {
      const event = randomEvent(random);
      const { revision, tasks } = log.load(id);
      const before = { ...tasks.get(event.task) };
      try {
        log.append(id, [event]);
      } catch (error) {
        expect(error).toBeInstanceOf(FailureError);
        expect(log.load(id).revision).toBe(revision);
        continue;
      }
      const after = log.load(id).tasks.get(event.task);
      expectLawful(event, before, after);
      if (after.state !== before.state) seen.add(`${before.state}>${after.state}`);
      expect(log.load(id)).toEqual(fold(id, log.events(id)));
    }
  }
  expect([...seen].sort()).toEqual(TRANSITIONS.toSorted());
});

test('a batch with one refused event writes nothing', () => {
  const log = newLog();
  log.start('run', runSpec(), [{ type: 'tasks_planned', actor: 'lead', tasks: [taskSpec('a')], dropped: [] }]);
  const move = (actor, to) => ({ type: 'moved', actor, task: 'a', to, next: 'worker' });
  expect(() => log.append('run', [move('worker', 'EXECUTE'), move('lead', 'REVIEW')])).toThrow(/worker's turn/);
  expect(log.load('run').tasks.get('a').state).toBe('PLAN');
});

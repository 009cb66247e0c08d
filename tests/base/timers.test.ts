import { afterEach, expect, test, vi } from 'vitest';
import { Timer } from '../../src/base/timers';

afterEach(() => vi.useRealTimers());

test('a timer counts the time in which we ran, and not a sleep', () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setImmediate', 'clearImmediate'] });
  let nowMs = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => nowMs);
  const run = (ms) => {
    for (let passed = 0; passed < ms; passed += 10) {
      nowMs += 10;
      vi.advanceTimersByTime(10);
    }
  };
  const onElapsed = vi.fn();
  new Timer(5000, onElapsed);
  run(1000);
  nowMs += 3_600_000;
  run(3000);
  expect(onElapsed).not.toHaveBeenCalled();
  run(1100);
  expect(onElapsed).toHaveBeenCalledOnce();
  clock.mockRestore();
});

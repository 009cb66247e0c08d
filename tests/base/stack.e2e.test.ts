import { expect, test } from 'vitest';
import { newWorld } from '../support/setup';

test("a fault's stack names our source", async () => {
  const world = await newWorld();
  const breaksOutput = world.write('fault.cjs', "console.log = () => { throw new Error('Unforeseen'); };");
  const { stderr } = await world.cli(['status'], { env: { NODE_OPTIONS: `--require ${breaksOutput}` } });
  expect(stderr).toMatch(/Unforeseen.*\(src\/cli\/print\.ts:\d+:\d+\)/s);
});

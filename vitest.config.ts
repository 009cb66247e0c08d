import { defineConfig } from 'vitest/config';

if (!process.env.CCG_ISOLATED) throw new Error('Run the tests with `npm test`, which gives them a throwaway HOME.');

export default defineConfig({
  test: {
    include: ['tests/**/*.test.ts'],
    exclude: ['**/node_modules/**'],
    // Only a bound on hangs: the real CLIs are slow to start on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
  },
});

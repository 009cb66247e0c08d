import { join } from 'node:path';

/** The installed package, with its skills and prompts. Every bundle is one folder below it. */
export const packageDir = (): string => join(__dirname, '..');

/** How to run one of our own commands. */
export const ownCommand = (...args: string[]): { file: string; args: string[] } => ({
  file: process.execPath,
  args: [join(packageDir(), 'dist', 'ccg-mcp.cjs'), ...args],
});

/** As a user would type it. A plugin puts no command on their PATH. */
export const setupCommand = (): string => `node "${ownCommand().args[0]}" setup`;

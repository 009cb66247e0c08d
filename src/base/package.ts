import { join } from 'node:path';

/** The installed package, with its skills and prompts. Every bundle is one folder below it. */
export const packageDir = (): string => join(__dirname, '..');

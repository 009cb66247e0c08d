import type { Adapter } from './adapter';
import { coder } from './claude';
import { codex } from './codex';
import { gemini } from './gemini';

export const ADAPTERS = { coder, codex, gemini } satisfies Record<string, Adapter>;

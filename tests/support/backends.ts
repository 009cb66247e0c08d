import { startAnthropic } from '../models/anthropic.mjs';

/** A further scripted API, and the entry of `[backends]` for it. */
export async function newBackend(world, script, rest = {}) {
  const api = await startAnthropic(script);
  world.onClose(api.close);
  return { api, entry: { api_token: 'made-up-spare-token', base_url: api.url, model: 'spare-model', ...rest } };
}

/** An error as GLM words it. */
export const glmError = (status, code, text) => ({ status, code: String(code), message: `[${code}][${text}][2026]` });

export const THROTTLED = glmError(429, 1302, '您的账户已达到速率限制');
export const NO_BALANCE = { status: 402, message: 'Insufficient Balance' };

/** It names no zone, and means Beijing time. */
export function quotaUntil(atMs) {
  const time = new Date(atMs + 8 * 3_600_000).toISOString().slice(0, 19).replace('T', ' ');
  return glmError(429, 1308, `已达到 5 小时的使用上限。您的限额将在 ${time} 重置。`);
}

export const readTool = (file_path) => ({ tool: { name: 'Read', input: { file_path } } });

/** All that a request holds, as text. */
export const historyOf = ({ body }) => JSON.stringify(body.messages ?? body.input ?? body.contents);

/** The coder reports an error at once, which keeps a test short. */
export const IMPATIENT = { env: { CLAUDE_CODE_MAX_RETRIES: 0 } };

import { setImmediate as nextTick } from 'node:timers/promises';
import * as z from 'zod';
import { FailureError } from '../../base/failure';
import type { SessionOptions } from '../agent';
import { sessionNotFound } from '../service-errors';
import { rememberPlace } from '../session-ids';
import type { Connection } from './connection';
import { fromRequestError } from './errors';
import { usageSchema } from './updates';

const newSession = z.object({ sessionId: z.string().min(1).max(1000) });
const promptResult = z.object({ stopReason: z.string(), usage: usageSchema });

/** Begins a session in a new process, or loads one there. Returns its id. */
export async function openSession(
  connection: Connection,
  agent: string,
  { cwd, sessionId: resumed }: SessionOptions,
): Promise<string> {
  const place = { cwd, mcpServers: [] };
  await connection.request('initialize', { protocolVersion: 1, clientCapabilities: {} });
  if (resumed) {
    await connection.request('session/load', { ...place, sessionId: resumed }).catch((error: unknown) => {
      const failure = fromRequestError(error);
      if (!failure || failure.kind === 'auth_required') throw error;
      throw new FailureError(sessionNotFound(`${agent} cannot load this session: ${failure.message}`));
    });
  }
  const sessionId = resumed ?? newSession.parse(await connection.request('session/new', place)).sessionId;
  rememberPlace(agent, sessionId, cwd);
  const { sessionModel: value } = connection.launch;
  if (value) await connection.request('session/set_config_option', { sessionId, configId: 'model', value });
  return sessionId;
}

export async function sendPrompt(
  connection: Connection,
  sessionId: string,
  prompt: string,
): Promise<z.infer<typeof promptResult>> {
  // Text that starts with a slash would be run as a command.
  const text = prompt.replace(/^\s*(?=[/$!])/, 'Your task:\n');
  const result = await connection.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
  await nextTick(); // Lets in what it wrote to stderr before that.
  return promptResult.parse(result);
}

// A session's id is opaque. But given text that is none, such as `latest`, the CLIs resume another session or silently
// begin one. So an id from the lead must be one that we handed out, or a UUID, which every CLI looks up exactly.

import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { validate as isUuid } from 'uuid';
import { type Failure, invalidInput } from '../base/failure';
import { stateDir } from '../config/paths';

/** For when the state folder cannot be written. */
const unsaved = new Set<string>();

const markerOf = (id: string): string => join(stateDir(), 'sessions', createHash('sha256').update(id).digest('hex'));

export function rememberSessionId(id: string): void {
  if (isUuid(id) && id === id.toLowerCase()) return;
  try {
    mkdirSync(dirname(markerOf(id)), { recursive: true, mode: 0o700 });
    writeFileSync(markerOf(id), '');
  } catch {
    unsaved.add(id);
  }
}

/** For an agent that would go on in a session's old folder, or silently begin one that it does not know. */
export function rememberPlace(agent: string, id: string, cwd: string): void {
  rememberSessionId(JSON.stringify([agent, id, cwd]));
}

export const isKnownPlace = (agent: string, id: string, cwd: string): boolean =>
  isRemembered(JSON.stringify([agent, id, cwd]));

const isRemembered = (id: string): boolean => unsaved.has(id) || existsSync(markerOf(id));

/** The id that the lead means, as its agent named it. */
export function resolveSessionId(typed: string): string | Failure {
  if (isRemembered(typed)) return typed;
  if (isUuid(typed)) return typed.toLowerCase();
  return invalidInput('SESSION_ID is not a session id. Pass the one that this tool returned, or leave it out.');
}

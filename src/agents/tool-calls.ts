import { createHash } from 'node:crypto';
import type { AgentEvent } from './events';

const READERS =
  /^(?:cat|cd|grep|head|ls|nl|pwd|stat|tail|wc|rg(?!.*--pre)|sed -n '?[\d,]+p'?(?!.* -)|git (?:diff|log|ls-files|show|status)(?!.*--output))(?: |$)/;
const WAITS = /(?:^|[\s;&|("'])(?:sleep|wait)\b/;

/** Whether a shell command is sure to change nothing. In doubt it is not. */
export function onlyReads(command: unknown): boolean {
  if (typeof command !== 'string') return false;
  const script = /^\S*\/(?:ba|z)?sh -l?c (['"]?)([\s\S]*)\1$/.exec(command)?.[2] ?? command;
  return !/[<>`$(]/.test(script) && script.split(/[|&;\n]+/).every((part) => READERS.test(part.trim()));
}

/** Marks a finished call with its result, so that a repeat can be told. Waiting on a command is meant to repeat. */
export function callEvent(call: string, result: unknown, command = ''): AgentEvent[] {
  if (WAITS.test(command)) return [];
  return [
    {
      type: 'call',
      fingerprint: createHash('sha256')
        .update(JSON.stringify([call, result]))
        .digest('base64'),
    },
  ];
}

const MAX_OPEN_CALLS = 1000;

/** For a CLI that reports a call and its result apart. */
export class OpenCalls {
  private readonly calls = new Map<string, { call: string; command: string }>();

  /** A model's own description of a call varies, and is no part of it. */
  start(id: string, tool: string, { description: _description, ...input }: Record<string, unknown> = {}): void {
    const call = createHash('sha256')
      .update(JSON.stringify([tool, input]))
      .digest('base64');
    const command = typeof input.command === 'string' ? input.command.slice(0, 1000) : '';
    if (this.calls.size < MAX_OPEN_CALLS) this.calls.set(id, { call, command });
  }

  end(id: string, result: unknown): AgentEvent[] {
    const open = this.calls.get(id);
    this.calls.delete(id);
    return open ? callEvent(open.call, result, open.command) : [];
  }
}

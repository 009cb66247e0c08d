// What more than one adapter needs in translating.
import type { AgentEvent } from '../events';

/** Keeps a leading `/name` from running as a slash command. */
export const asPlainText = (prompt: string): string => (prompt.startsWith('/') ? ` ${prompt}` : prompt);

const TRUNCATED = '[truncated]';

/** A copy of a JSON object with the named fields, where it has them, replaced by a marker. */
export function truncateFields(value: unknown, ...fields: string[]): Record<string, unknown> {
  const entries = Object.entries(value ?? {});
  return Object.fromEntries(entries.map(([key, item]) => [key, item && fields.includes(key) ? TRUNCATED : item]));
}

/** Names a tool call for a person: the tool, and the argument that says most. */
export function describeTool(name: string, input: Record<string, unknown> = {}): string {
  const subject = input.command ?? input.file_path ?? input.pattern ?? input.dir_path;
  return typeof subject === 'string' ? `${name}: ${subject}` : name;
}

export const SANDBOX_INSTALL_ADVICE =
  'On Linux or WSL2, install bubblewrap and socat (apt install bubblewrap socat) and allow user namespaces.';

/** Turns a command that failed because bubblewrap cannot run here into a warning. */
export function brokenSandboxWarning(output: string): AgentEvent[] {
  const reason = /^bwrap: .{1,200}/m.exec(output.slice(0, 1000))?.[0];
  return reason ? [{ type: 'warning', text: `Commands cannot run (${reason}). ${SANDBOX_INSTALL_ADVICE}` }] : [];
}

import type { AgentEvent } from '../../agents/events';
import type { Edit } from '../../board/evidence';

const MAX_STRETCHES = 200;
const MAX_RUNNING = 1000;

/** When an agent had a tool running. It writes at no other time. */
export class ToolTimes {
  private readonly stretches: Edit['busy'] = [];
  private readonly running = new Set<string>();

  add(event: AgentEvent, nowMs: number): void {
    if (event.type !== 'tool_start' && event.type !== 'tool_end') return;
    const last = this.stretches.at(-1);
    if (last && (this.running.size > 0 || this.stretches.length === MAX_STRETCHES)) last[1] = nowMs;
    else this.stretches.push([nowMs, nowMs]);
    if (event.id === undefined) return;
    if (event.type === 'tool_end') this.running.delete(event.id);
    else if (this.running.size < MAX_RUNNING) this.running.add(event.id);
  }

  until(endMs: number): Edit['busy'] {
    const last = this.stretches.at(-1);
    if (last && this.running.size > 0) last[1] = endMs;
    return this.stretches;
  }
}

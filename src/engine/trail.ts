import type { AgentEvent } from '../agents/events';
import { type Redact, redactedJson } from '../base/redact';
import { shorten } from '../base/text';
import type { Step } from '../board/events';
import type { Transcript } from '../store/run-files';

const MAX_TEXT_CHARS = 2000;
const MAX_JOINED_CHARS = 64 * 1024;
/** For each step. Usage is kept beyond it, so that sums stay right. */
const MAX_EVENTS = 20_000;

/** Writes one step's events to its run's trail as they come: with their times, redacted, and bounded. */
export class Trail {
  private count = 0;
  private lastMessage = '';
  private said: { text: string; atMs: number } | undefined;

  constructor(
    private readonly file: Pick<Transcript, 'append'>,
    /** `seq` is that of the event which started the step. */
    private readonly origin: { task?: string; step: Step; seq: number; member?: string },
    private readonly redact: Redact,
  ) {}

  add(event: AgentEvent): void {
    if (event.type === 'alive' || event.type === 'call' || event.type === 'reply_end') return;
    // Pieces are joined first, since a token that is split across them could not be redacted.
    if (event.type === 'delta') {
      this.said ??= { text: '', atMs: Date.now() };
      if (this.said.text.length < MAX_JOINED_CHARS) this.said.text += event.text;
      return;
    }
    // A CLI may repeat its last message as its result.
    if (event.type === 'message' && event.text === this.lastMessage) return;
    if (event.type === 'message') this.lastMessage = event.text;
    // These can come on another pipe, in the middle of a message.
    if (event.type !== 'usage' && event.type !== 'model') this.flush();
    this.write(event, Date.now());
  }

  flush(): void {
    if (this.said) this.write({ type: 'message', text: this.said.text }, this.said.atMs);
    this.said = undefined;
  }

  private write(event: AgentEvent, atMs: number): void {
    this.count++;
    const isUsage = event.type === 'usage' || event.type === 'usage_total';
    if (this.count === MAX_EVENTS)
      this.append({ type: 'warning', text: 'Further events of this step are left out.' }, atMs);
    if (this.count < MAX_EVENTS || isUsage) this.append(event, atMs);
  }

  private append(event: AgentEvent, atMs: number): void {
    const fit = (text: string): string => shorten(this.redact(text), MAX_TEXT_CHARS);
    this.file.append(redactedJson({ atMs, ...this.origin, event }, fit));
  }
}

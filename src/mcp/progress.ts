const HEARTBEAT_MS = 5000;
const MIN_GAP_MS = 100;

/** Tells the host what a call is doing: on each change, and as a heartbeat that keeps its idle limit away. */
export class Progress {
  private readonly startedMs = performance.now();
  private readonly heartbeat = setInterval(() => this.send(), HEARTBEAT_MS);
  private activity = 'Starting';
  private sentCount = 0;
  private sentAtMs = Number.NEGATIVE_INFINITY;
  private delayed: NodeJS.Timeout | undefined;

  constructor(private readonly notify: (progress: number, message: string) => void) {}

  report(activity: string): void {
    if (activity === this.activity) return;
    this.activity = activity;
    const waitMs = this.sentAtMs + MIN_GAP_MS - performance.now();
    if (waitMs <= 0) this.send();
    else this.delayed ??= setTimeout(() => this.send(), waitMs);
  }

  stop(): void {
    clearInterval(this.heartbeat);
    clearTimeout(this.delayed);
  }

  private send(): void {
    clearTimeout(this.delayed);
    this.delayed = undefined;
    this.sentAtMs = performance.now();
    this.notify(++this.sentCount, `${this.activity} (${Math.floor((this.sentAtMs - this.startedMs) / 1000)} s)`);
  }
}

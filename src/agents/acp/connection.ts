// One agent's process, and the protocol's client for it.
import { client } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { LineHandlers } from '../../base/lines';
import { type Exit, type RunningProcess, startProcess } from '../../process/start';
import { killTreeNow } from '../../process/tree';
import type { OutputLog } from '../one-shot/output';
import { removeScratchDir, writeLaunchFiles } from '../one-shot/scratch';
import type { AcpLaunch } from './program';

type Stream = Parameters<ReturnType<typeof client>['connectWith']>[0];
interface Context {
  request(method: string, params: unknown): Promise<unknown>;
  notify(method: string, params: unknown): Promise<void>;
}

/** Updates are read as they come, and the SDK gets the rest. Through it, one could be handled after the turn's result. */
const forTheSdk = z.looseObject({ jsonrpc: z.literal('2.0'), id: z.union([z.string(), z.number()]) });

const living = new Set<() => void>();
process.once('exit', () => {
  for (const abandon of living) abandon();
});

export class Connection {
  readonly child: RunningProcess;
  /** Reads the output: a new one for each turn. */
  output: OutputLog | undefined;
  hasExited = false;
  private readonly context: Promise<Context>;
  private incoming: ReadableStreamDefaultController | undefined;
  private stopping: Promise<Exit> | undefined;

  constructor(
    readonly launch: AcpLaunch,
    cwd: string,
    private readonly folders: string[],
  ) {
    writeLaunchFiles(launch);
    const into = (stream: 'stdout' | 'stderr'): LineHandlers => ({
      onLine: (line) => this.output?.[stream].onLine(line),
      onOversized: (line) => this.output?.[stream].onOversized(line),
    });
    this.child = startProcess({ ...launch, cwd, stdout: into('stdout'), stderr: into('stderr') });
    living.add(this.abandon);
    const exited = this.child.exited.then(() => {
      this.hasExited = true;
    });
    const stream: Stream = {
      readable: new ReadableStream({
        start: (controller) => {
          this.incoming = controller;
        },
      }),
      writable: new WritableStream({ write: (message) => this.child.write(`${JSON.stringify(message)}\n`) }),
    };
    this.context = new Promise((resolve) => {
      client({ name: 'ccg-mcp' })
        .onRequest('session/request_permission', ({ params }) => {
          const option = params.options.find(({ kind }) => kind === launch.permission);
          return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
        })
        .connectWith(stream, (context) => {
          resolve(context as Context);
          return exited;
        })
        .catch(() => {}); // Each request fails by itself.
    });
  }

  /** Takes each JSON object that the agent prints. */
  receive(json: unknown): void {
    const message = forTheSdk.safeParse(json).data;
    if (message && !this.hasExited) this.incoming?.enqueue(message);
  }

  /** Rejects when the process ends first. */
  async request(method: string, params: unknown): Promise<unknown> {
    return (await this.context).request(method, params);
  }

  async notify(method: string, params: unknown): Promise<void> {
    await (await this.context).notify(method, params).catch(() => {});
  }

  /** On SIGTERM Gemini erases its turn, and every agent has saved its session as it went. */
  stop(): Promise<Exit> {
    this.stopping ??= this.child.stop('SIGKILL').finally(() => {
      living.delete(this.abandon);
      for (const folder of this.folders) removeScratchDir(folder);
    });
    return this.stopping;
  }

  private readonly abandon = (): void => {
    if (this.child.root) killTreeNow(this.child.root);
    for (const folder of this.folders) removeScratchDir(folder);
  };
}

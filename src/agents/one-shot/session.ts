import { type Failure, isFailure } from '../../base/failure';
import { unlessAborted, within } from '../../base/timers';
import { agentSettings, type Config } from '../../config/schema';
import { createRedactor } from '../../config/secrets';
import { startProcess } from '../../process/start';
import type { Command, Environment } from '../../process/windows';
import { BARE_SURROUNDINGS, noDiagnostics, type Outcome, type Session, type Turn } from '../agent';
import { inheritedEnvironment } from '../environment';
import type { AgentEvent } from '../events';
import { networkAdvice } from '../service-errors';
import type { Adapter, Invocation } from './adapter';
import { judgeProcess } from './judge';
import { watchLeftovers } from './leftovers';
import { OutputLog } from './output';
import { createScratchDir, createTempDir, removeScratchDir, writeLaunchFiles } from './scratch';

/** How long a CLI may take to exit after its terminal event. After a failure, its exit code may tell the cause. */
const LINGER_MS = { success: 500, failure: 5000 };

const LAST_WORDS_MS = 1000;

interface Cli {
  adapter: Adapter;
  config: Config;
  program: Command;
}

/** A session that starts a process for each prompt. When a prompt settles, its whole process tree is gone. */
export class OneShotSession implements Session {
  private underWay: { cancelled: AbortController; outcome: Promise<Outcome> } | undefined;

  constructor(
    private readonly cli: Cli,
    private readonly options: Omit<Invocation, keyof Turn>,
  ) {}

  prompt({ prompt, images }: Turn, onEvent: (event: AgentEvent) => void): Promise<Outcome> {
    const cancelled = new AbortController();
    const outcome = invoke(this.cli, { ...this.options, prompt, images }, cancelled.signal, (event) => {
      if (event.type === 'session') this.options.sessionId ??= event.id;
      onEvent(event);
    });
    this.underWay = { cancelled, outcome };
    return outcome;
  }

  async cancel(): Promise<void> {
    this.underWay?.cancelled.abort();
    await this.underWay?.outcome.catch(() => {}); // Whoever prompted hears of that.
  }

  close(): Promise<void> {
    return this.cancel();
  }
}

async function invoke(
  { adapter, config, program }: Cli,
  invocation: Invocation,
  cancelled: AbortSignal,
  onEvent: (event: AgentEvent) => void,
): Promise<Outcome> {
  const scratchDir = createScratchDir();
  const tempDir = createTempDir(scratchDir);
  const removeLeftovers = watchLeftovers(invocation.cwd);
  try {
    const inherited = inheritedEnvironment(adapter, config);
    const settings = agentSettings(config, adapter.name);
    const { surroundings = BARE_SURROUNDINGS } = invocation;
    const context = { config, settings, program, inherited, scratchDir, tempDir, surroundings };
    const launch = adapter.launch(invocation, context);
    if (isFailure(launch)) return { failure: launch, canResume: false, warnings: [], diagnostics: noDiagnostics() };
    writeLaunchFiles(launch);

    const advise = (failure: Failure): Failure => withAdvice(failure, adapter, launch.env);
    const reader = adapter.reader(invocation);
    const output = new OutputLog(reader, {
      redact: createRedactor(config),
      onRecord: (json) => invocation.onRecord?.(json),
      onEvent: (event) => onEvent(event.type === 'notice' ? { ...event, failure: advise(event.failure) } : event),
    });
    const child = startProcess({ ...launch, cwd: invocation.cwd, stdout: output.stdout, stderr: output.stderr });
    if (child.root) invocation.onSpawn?.(child.root, adapter.stopSignal);
    await unlessAborted(cancelled, Promise.race([output.ended, child.exited]));
    if (output.end) {
      await unlessAborted(cancelled, within(LINGER_MS[output.end.failure ? 'failure' : 'success'], child.exited));
    }
    if (!output.end && reader.hasUnreportedUsage && child.interrupt()) {
      await within(LAST_WORDS_MS, Promise.race([output.ended, child.exited]));
    }
    const exit = await child.stop(adapter.stopSignal);
    output.flush();

    const failure = judgeProcess(adapter.cli, reader, output, exit);
    const facts = { isNewSession: !invocation.sessionId, completed: !failure, usedTool: output.usedTool };
    return {
      failure: failure && advise(failure),
      canResume: adapter.canResume(facts),
      warnings: launch.warnings ?? [],
      diagnostics: output.diagnostics(exit),
    };
  } finally {
    removeLeftovers();
    for (const folder of [tempDir, scratchDir]) removeScratchDir(folder);
  }
}

export function withAdvice(failure: Failure, { authAdvice }: Adapter, env: Environment): Failure {
  if (failure.cause === 'network') return { ...failure, suggestion: networkAdvice(env) };
  return failure.kind === 'auth_required' ? { ...failure, suggestion: authAdvice } : failure;
}

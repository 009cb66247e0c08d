// Gemini CLI takes seconds to start. Where fix rounds may follow, it runs in its ACP mode, under the same policy and
// flags as a headless turn, and stays warm.
import { existsSync } from 'node:fs';
import type { Failure } from '../../base/failure';
import { isFailure } from '../../base/failure';
import type { Config } from '../../config/schema';
import { agentSettings } from '../../config/schema';
import type { Command } from '../../process/windows';
import type { Agent, Outcome, Session, SessionOptions, Turn } from '../agent';
import { BARE_SURROUNDINGS } from '../agent';
import { inheritedEnvironment } from '../environment';
import type { AgentEvent } from '../events';
import { locateCli } from '../one-shot/agent';
import { gemini as adapter } from '../one-shot/gemini';
import { guardEnvFiles } from '../one-shot/gemini/env-files';
import { launchGemini, SYSTEM_DIR } from '../one-shot/gemini/launch';
import { UNCONFINED } from '../one-shot/gemini/reader';
import { readSettings } from '../one-shot/gemini/user-settings';
import { withAdvice } from '../one-shot/session';
import { takeWarm } from '../warm';
import { gemini as profile } from './profiles/gemini';
import type { AcpLaunch, ProcessFolders } from './program';
import { warmKeyOf } from './program';

/** Its ACP mode would pass over these. */
const HEADLESS_VARIABLES = /^(?:GOOGLE_GENAI_USE_|GEMINI_SANDBOX|GEMINI_CLI_SYSTEM_|GEMINI_CLI_USE_|CLOUD_SHELL$)/;

export function withWarmRounds(headless: Agent, config: Config): Agent {
  async function open(options: SessionOptions): Promise<Session | Failure> {
    const cold = await headless.open(options);
    const cli = locateCli(adapter, config);
    if (!isFailure(cold) && !isFailure(cli) && options.roundsKeeper && canStayWarm(cli, config)) {
      return new WarmSession(await openOverAcp(cli, config, options), cold, options);
    }
    // It would know nothing of this turn.
    await takeWarm(warmKeyOf(adapter.name, options.sessionId))?.stop();
    return cold;
  }
  return { ...headless, open };
}

/** Only where the ACP mode does all that a headless turn would. It runs no tool hooks, with which users guard commands. */
function canStayWarm({ args: [script = ''] }: Command, config: Config): boolean {
  // There we cannot tell whether a turn has left a command running.
  if (process.platform === 'win32') return false;
  const { env } = guardEnvFiles('/', {
    ...inheritedEnvironment(adapter, config),
    ...agentSettings(config, adapter.name).env,
  });
  const { hooks, tools } = readSettings(env);
  const isSetUp =
    hooks || tools?.sandbox || existsSync(SYSTEM_DIR) || Object.keys(env).some((name) => HEADLESS_VARIABLES.test(name));
  return script.includes('/@google/gemini-cli/') && !isSetUp;
}

async function openOverAcp(cli: Command, config: Config, options: SessionOptions): Promise<Session> {
  const { sandbox, shell, surroundings = BARE_SURROUNDINGS } = options;
  const settings = agentSettings(config, adapter.name);
  function plan(folders: ProcessFolders): AcpLaunch {
    const context = {
      config,
      settings,
      program: cli,
      inherited: inheritedEnvironment(adapter, config),
      surroundings,
      ...folders,
    };
    const { input, ...launch } = launchGemini({ ...options, sessionId: undefined, prompt: '' }, context, ['--acp']);
    // Headless, there is nobody to ask, and so the answer is no.
    return { ...launch, preamble: input, permission: 'reject_once' };
  }
  const { AcpSession } = await import('./session');
  const program = { name: adapter.name, config, profile, settings: [settings, sandbox, shell], plan };
  // Its policy confines it, and no sandbox whose refusals we could explain.
  return new AcpSession(program, { ...options, sandbox: 'danger-full-access', keeper: options.roundsKeeper });
}

/** Takes the turn headless where no session opens over ACP. That also names the cause best. */
class WarmSession implements Session {
  private isCancelled = false;

  constructor(
    private readonly warm: Session,
    private readonly cold: Session,
    private readonly options: SessionOptions,
  ) {}

  async prompt(turn: Turn, onEvent: (event: AgentEvent) => void): Promise<Outcome> {
    const { sandbox, shell } = this.options;
    let hasOpened = false;
    const outcome = await this.warm.prompt(turn, (event) => {
      hasOpened ||= event.type === 'session';
      onEvent(event);
      const ranShell = event.type === 'tool_start' && event.label?.startsWith('Shell: ');
      if (ranShell && shell && sandbox === 'workspace-write') onEvent({ type: 'warning', text: UNCONFINED });
    });
    if (!hasOpened && !this.isCancelled) return this.cold.prompt(turn, onEvent);
    return { ...outcome, failure: outcome.failure && withAdvice(outcome.failure, adapter, process.env) };
  }

  async cancel(): Promise<void> {
    this.isCancelled = true;
    await Promise.all([this.warm.cancel(), this.cold.cancel()]);
  }

  close(): Promise<void> {
    return this.cancel();
  }
}

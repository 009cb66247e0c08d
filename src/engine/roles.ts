import type { Agent } from '../agents/agent';
import { askAgent } from '../agents/fallback';
import { mayUseShell } from '../agents/preflight';
import { findAgent } from '../agents/registry';
import type { TurnRequest } from '../agents/request';
import { orThrow } from '../base/failure';
import { limitToMs } from '../base/timers';
import type { Role, Task } from '../board/run';
import { sessionKey } from '../board/run';
import { configFile } from '../config/paths';
import type { Config } from '../config/schema';
import { nextTurnOf } from './call';
import { renderPrompt } from './prompts/templates';
import { type StepContext, type StepTurn, warningEvents } from './steps/context';
import type { Place } from './surroundings';
import { surroundingsOf } from './surroundings';

/** Long enough for a check and a review. The supervisor ends a process sooner, with its task. */
export const WARM_MS = 600_000;

export interface AgentTurn {
  agent: Agent;
  request: TurnRequest;
}

interface RoleTurn {
  role: Role;
  /** Which of a panel is asked. */
  member?: string;
  place: Place;
  canWrite: boolean;
  prompt: string;
}

/** How a team's turn is run. Throws where there is no such agent. */
export function teamTurn(
  name: string,
  config: Config,
  { canWrite, ...given }: Pick<TurnRequest, 'cwd' | 'prompt' | 'sessionId'> & { canWrite: boolean },
): AgentTurn {
  const agent = orThrow(findAgent(config, name));
  const request: TurnRequest = {
    ...given,
    sandbox: canWrite ? 'workspace-write' : 'read-only',
    shell: mayUseShell(agent, config),
    idleMs: limitToMs(config.team.timeout),
    idleAdvice: `Resume the run. If the model is slow to start, first raise timeout under [team] in ${configFile()}.`,
    // The workflow retries, so that a wait shows, and outlives a crash.
    maxRetries: 0,
  };
  return { agent, request };
}

/** One turn in a role's own session. */
export async function askRole(context: StepContext, task: Task, turn: RoleTurn): Promise<StepTurn> {
  const { call, config, redact } = context;
  const { role, member, place, canWrite } = turn;
  // A worker that is told of the user's own files would edit those. A reviewer must see the diff as it is.
  const prompt = place.folder && role === 'worker' ? place.folder.relocation().text(turn.prompt) : turn.prompt;
  const name = role === 'worker' ? task.spec.agent : (member ?? task.spec.reviewer ?? '');
  const key = sessionKey(role, member);
  const sessionId = task.sessions[key];
  const { agent, request } =
    call && !member
      ? nextTurnOf(call, prompt)
      : teamTurn(name, config, { cwd: place.cwd, canWrite, sessionId, prompt: redact(prompt) });
  const isSandboxed = agent.confinesShell && request.sandbox !== 'danger-full-access';
  const kind = request.sandbox === 'read-only' ? 'readers' : 'workers';
  const surroundings = surroundingsOf(context.project, place, isSandboxed ? kind : undefined);
  function remember(id: string): void {
    if (id === (task.sessions[key] ?? '')) return;
    context.commit({ type: 'session', actor: 'system', task: task.spec.id, role, member, id });
  }

  const runsTests = !call && config.limits.max_sandbox !== 'read-only';
  const keeper = { name: task.spec.id, idleMs: WARM_MS };
  const keepers = call ? {} : { keeper, roundsKeeper: canWrite ? keeper : undefined };
  const takeOverPrompt = call ? undefined : renderPrompt(context.run.spec.lang, 'messages/take_over');
  const result = await askAgent(
    agent,
    { ...request, surroundings, takeOverPrompt, runsTests, ...keepers },
    { ...context, ...(member && context.hooksFor(member)), onSession: remember },
  );
  remember(result.sessionId ?? sessionId ?? '');
  // In a team, the lead must be told whose failure it is.
  const failure =
    result.failure && !call ? { ...result.failure, message: `${name}: ${result.failure.message}` } : result.failure;
  return {
    turn: result,
    agent: result.fallback ?? agent.name,
    hadBegun: (failure && result.usedTool && result.sessionId !== undefined) || undefined,
    failure,
    facts: warningEvents(result.warnings, task.spec.id),
  };
}

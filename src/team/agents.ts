import type { Agent } from '../agents/agent';
import { mayUseShell, preflight } from '../agents/preflight';
import { findAgent } from '../agents/registry';
import type { TurnRequest } from '../agents/request';
import { type Failure, isFailure } from '../base/failure';
import { type TaskSpec, writes } from '../board/spec';
import type { Config } from '../config/schema';
import { checkVerify } from '../delegate/verify';

const IDLE_MS = 300_000;

export interface TeamTurn {
  agent: Agent;
  request: TurnRequest;
}

/** How a team's turn is run. An agent's name is a tool's, or a backend's for the coder to use. */
export function teamTurn(
  name: string,
  config: Config,
  turn: Pick<TurnRequest, 'cwd' | 'prompt' | 'sessionId'> & { canWrite: boolean },
): TeamTurn | Failure {
  const agent = findAgent(config, name);
  if (isFailure(agent)) return agent;
  const { canWrite, ...given } = turn;
  const request: TurnRequest = {
    ...given,
    sandbox: canWrite ? 'workspace-write' : 'read-only',
    shell: mayUseShell(agent, config),
    idleMs: IDLE_MS,
    maxRetries: 1,
  };
  return { agent, request };
}

/** Whether every agent and check that these tasks name can run, found out without spending anything. */
export function checkTasks(specs: TaskSpec[], config: Config, cwd: string): Failure | undefined {
  const checked = new Set<string>();
  for (const spec of specs) {
    const refusal = checkVerify(spec.verify, config);
    if (refusal) return refusal;
    for (const [name, canWrite] of [
      [spec.agent, writes(spec)],
      [spec.reviewer, false],
    ] as const) {
      if (!name || checked.has(`${name} ${canWrite}`)) continue;
      checked.add(`${name} ${canWrite}`);
      const turn = teamTurn(name, config, { cwd, prompt: spec.goal, canWrite });
      const fault = isFailure(turn) ? turn : preflight(turn.agent, turn.request, config);
      if (fault) return fault;
    }
  }
  return undefined;
}

import type { TurnRequest } from '../agents/adapter';
import { mayUseShell, preflight } from '../agents/preflight';
import { ADAPTERS, type AgentName } from '../agents/registry';
import { type Failure, invalidInput, isFailure } from '../base/failure';
import { type TaskSpec, writes } from '../board/spec';
import { findBackend } from '../config/backend';
import type { Config } from '../config/schema';
import { checkVerify } from '../delegate/verify';

const IDLE_MS = 300_000;

export interface TeamTurn {
  agent: AgentName;
  request: TurnRequest;
}

/** How a team's turn is run. An agent's name is a tool's, or a backend's for the coder to use. */
export function teamTurn(
  name: string,
  config: Config,
  turn: Pick<TurnRequest, 'cwd' | 'prompt' | 'sessionId'> & { canWrite: boolean },
): TeamTurn | Failure {
  const isTool = Object.hasOwn(ADAPTERS, name);
  if (!isTool && !findBackend(config, name)) {
    const known = [...Object.keys(ADAPTERS), ...Object.keys(config.backends)].join(', ');
    return invalidInput(`There is no agent "${name}". Use one of: ${known}.`);
  }
  const agent = isTool ? (name as AgentName) : 'coder';
  const { canWrite, ...given } = turn;
  const request: TurnRequest = {
    ...given,
    sandbox: canWrite ? 'workspace-write' : 'read-only',
    shell: mayUseShell(ADAPTERS[agent], config),
    backend: isTool ? undefined : name,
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
      const program = isFailure(turn) ? turn : preflight(ADAPTERS[turn.agent], turn.request, config);
      if (isFailure(program)) return program;
    }
  }
  return undefined;
}

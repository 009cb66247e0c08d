import type { Agent } from '../agents/agent';
import { ADAPTERS } from '../agents/one-shot/adapters';
import { resolveFolder, resolveImage } from '../agents/paths';
import { mayUseShell, preflight } from '../agents/preflight';
import { backendAgent, cliAgent, findAgent } from '../agents/registry';
import type { TurnRequest } from '../agents/request';
import { resolveSessionId } from '../agents/session-ids';
import { type Failure, invalidInput, isFailure } from '../base/failure';
import { shorten } from '../base/text';
import { MAX_STORED_CHARS } from '../board/events';
import { parseScope } from '../board/scope';
import type { RunSpec } from '../board/spec';
import type { Config } from '../config/schema';
import { createRedactor } from '../config/secrets';
import { refuseCommand } from '../engine/command';
import type { AgentTurn } from '../engine/roles';
import { WARM_MS } from '../engine/roles';
import type { CallRequest } from './call';

const LINGER_MS = 60_000;
const IDLE_ADVICE = 'Try again, or raise timeout if the model is slow to start.';

/** The run that a call comes to, and its first turn. What cannot work is refused before anything is spawned or stored. */
export function draftCall(given: CallRequest, config: Config): (AgentTurn & { spec: RunSpec }) | Failure {
  const { prompt, sandbox, model, profile, requireGit, idleMs, maxRetries, verify, maxFixRounds, review } = given;
  const cwd = resolveFolder(given.cd);
  if (typeof cwd !== 'string') return cwd;
  const parsed = parseScope(given.writeScope, cwd, given.cd);
  if ('error' in parsed) return invalidInput(parsed.error);
  const agent = agentOf(given, config);
  if (isFailure(agent)) return agent;
  const sessionId = given.sessionId ? resolveSessionId(given.sessionId) : undefined;
  if (typeof sessionId === 'object') return sessionId;

  const hasRounds = verify && maxFixRounds > 0 && sandbox !== 'read-only';
  const request: TurnRequest = {
    cwd,
    prompt,
    sandbox,
    sessionId,
    model,
    profile,
    requireGit,
    idleMs,
    maxRetries,
    isPatient: given.isPatient,
    shell: given.shell !== false && mayUseShell(agent, config),
    images: given.images?.map((path) => resolveImage(path, cwd)),
    idleAdvice: IDLE_ADVICE,
    // The command line exits after its call.
    keeper: given.tool ? { name: '', idleMs: LINGER_MS } : undefined,
    roundsKeeper: hasRounds && !given.needsOwnEvents ? { name: given.runId, idleMs: WARM_MS } : undefined,
  };
  const refusal = preflight(agent, request, config) ?? refuseCommand('verify', verify, config);
  if (refusal) return refusal;

  const redact = createRedactor(config);
  const spec: RunSpec = {
    mode: 'direct',
    goal: shorten(redact(prompt), MAX_STORED_CHARS),
    cwd,
    lang: 'en',
    isolated: false,
    defaults: {
      intent: sandbox === 'read-only' ? 'research' : 'implement',
      agent: agent.name,
      verify: verify && redact(verify),
      scope: parsed.scope,
      reviewers: given.reviewers,
    },
    call: { maxFixRounds, review },
  };
  return { spec, agent, request };
}

function agentOf({ agent, backend, tool }: CallRequest, config: Config): Agent | Failure {
  if (backend) return backendAgent(config, backend);
  return tool === agent && agent in ADAPTERS
    ? cliAgent(config, agent as keyof typeof ADAPTERS)
    : findAgent(config, agent);
}

/** The agents that have a tool of their own, with what the lead is told of each. */
export const TOOL_AGENTS = Object.values(ADAPTERS).map(({ name, tool }) => ({ name, ...tool }));

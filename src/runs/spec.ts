import { resolveFolder } from '../agents/paths';
import { FailureError } from '../base/failure';
import type { Language } from '../base/vocabulary';
import { checkPlan } from '../board/plan';
import { parseScope } from '../board/scope';
import type { Caps, RunSpec } from '../board/spec';
import { resolveBackend } from '../config/backend';
import type { ProjectSettings } from '../config/project-file';
import type { Config } from '../config/schema';
import { renderPrompt } from '../engine/prompts/templates';
import { MODES } from '../workflows';
import type { StartRequest } from './requests';

const DEFAULT_ROLES = ['architect', 'critic', 'pragmatist'];
const DEFAULT_ROUNDS = 2;

export function capsFrom({ team, limits }: Config): Caps {
  return {
    parallel: Math.min(team.max_parallel, limits.max_concurrent),
    reviewRounds: team.max_review_rounds,
    turns: team.max_turns,
    minutes: team.max_minutes,
    costUsd: team.max_cost_usd,
    waitMinutes: team.max_wait_minutes,
    escalate: team.escalate,
  };
}

export function folderOf(cd: string): string {
  const cwd = resolveFolder(cd);
  if (typeof cwd !== 'string') throw new FailureError(cwd);
  return cwd;
}

/** What the lead asked for, with every default filled in, so that a later edit of the config cannot change its meaning. */
export function toRunSpec(request: StartRequest, config: Config, project: ProjectSettings): RunSpec {
  const { goal, mode: name, tasks, roles, rounds } = request;
  const mode = MODES[name];
  if (!goal) throw new FailureError('goal is required.');
  if (tasks?.length && !mode.tasks) throw new FailureError(`Mode ${name} takes no tasks. Use parallel or max.`);
  if (!tasks?.length && mode.tasks === 'required')
    throw new FailureError(`Mode ${name} needs tasks. For one task, use serial.`);
  if (roles?.length && !mode.roles) throw new FailureError(`Mode ${name} takes no roles. Use arena.`);

  const cwd = folderOf(request.cd);
  const lang = request.lang ?? config.team.lang;
  const defaults = toDefaults(request, config, cwd);
  const takesProjectVerify = !defaults.verify && defaults.intent !== 'research' && !mode.roles;
  const projectVerify = (takesProjectVerify && project.verify) || undefined;
  const spec: RunSpec = {
    mode: name,
    goal,
    cwd,
    lang,
    isolated: mode.isolated === true,
    defaults: { ...defaults, verify: defaults.verify ?? projectVerify },
    projectVerify,
    caps: capsFrom(config),
    ...(mode.roles && { roles: toRoles(roles, lang), rounds: rounds ?? DEFAULT_ROUNDS }),
  };
  if (!tasks?.length) return spec;
  const plan = checkPlan(tasks, spec);
  if ('error' in plan) throw new FailureError(plan.error);
  return { ...spec, plan };
}

function toDefaults(request: StartRequest, config: Config, cwd: string): RunSpec['defaults'] {
  const { intent = 'implement', verify } = request;
  const parsed = parseScope(request.write_scope, cwd, request.cd);
  if ('error' in parsed) throw new FailureError(parsed.error);
  const agent = request.worker || config.team.worker || defaultWorker(config);
  // Research has no diff, so it is reviewed only on request.
  const usual = intent === 'research' ? 'none' : config.team.reviewer || (agent === 'codex' ? 'none' : 'codex');
  const named = [...new Set([request.reviewer, ...(request.reviewers ?? [])].flatMap((name) => name || []))];
  const reviewers = (named.length > 0 ? named : [usual]).filter((name) => name !== 'none');
  return {
    intent,
    agent,
    reviewer: reviewers[0],
    reviewers: reviewers.length > 1 ? reviewers : undefined,
    verify: verify?.trim() || undefined,
    scope: parsed.scope,
  };
}

/** Codex stands in where the user has no coder. One that has a token and cannot work is a fault, not a choice. */
function defaultWorker(config: Config): string {
  const backend = resolveBackend(config);
  if (!('error' in backend)) return 'coder';
  if (!config.coder.api_token && !process.env.CODER_API_TOKEN?.trim()) return 'codex';
  throw new FailureError({
    kind: 'config_error',
    message: backend.error,
    suggestion: 'Mend the coder, or name another worker.',
  });
}

/** For a coder that the user has begun to set up, whose token may be missing only from this environment. */
export function standInWarnings({ worker }: StartRequest, { mode, defaults }: RunSpec, config: Config): string[] {
  const { api_token, base_url, model } = config.coder;
  const isBegun = [api_token, base_url, model].some((setting) => setting !== undefined);
  const isDefault = !worker && !config.team.worker && mode !== 'arena';
  return isBegun && isDefault && defaults.agent === 'codex' && 'error' in resolveBackend(config)
    ? ['The coder has no api_token, so Codex is the worker.']
    : [];
}

function toRoles(given: StartRequest['roles'], lang: Language): RunSpec['roles'] {
  const roles = given?.length ? given : DEFAULT_ROLES.map((name) => ({ name, brief: undefined, agent: undefined }));
  if (roles.length < 2) throw new FailureError('A debate takes at least two roles.');
  if (new Set(roles.map(({ name }) => name)).size < roles.length)
    throw new FailureError('Give each role a name of its own.');
  return roles.map(({ name, brief, agent }) => ({
    name,
    brief: brief || (DEFAULT_ROLES.includes(name) ? renderPrompt(lang, `roles/${name}`) : ''),
    agent: agent || 'codex',
  }));
}

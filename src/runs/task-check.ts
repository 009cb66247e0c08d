import { preflight } from '../agents/preflight';
import { throwIf } from '../base/failure';
import { reviewersOf, type TaskSpec, writes } from '../board/spec';
import type { Config } from '../config/schema';
import { refuseCommand } from '../engine/command';
import { teamTurn } from '../engine/roles';

/** Whether every agent and `verify` that these tasks name can run, found out without spending anything. */
export function checkTasks(specs: TaskSpec[], config: Config, cwd: string): void {
  const checked = new Set<string>();
  function checkAgent(name: string, canWrite: boolean, prompt: string): void {
    const key = `${name} ${canWrite}`;
    if (checked.has(key)) return;
    checked.add(key);
    const { agent, request } = teamTurn(name, config, { cwd, prompt, canWrite });
    throwIf(preflight(agent, request, config));
  }
  for (const spec of specs) {
    throwIf(refuseCommand('verify', spec.verify, config));
    const heirs = spec.kind === 'work' ? config.team.escalate : [];
    for (const worker of [spec.agent, ...heirs]) checkAgent(worker, writes(spec), spec.goal);
    for (const reviewer of reviewersOf(spec)) checkAgent(reviewer, false, spec.goal);
  }
}

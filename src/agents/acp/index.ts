import { isFailure } from '../../base/failure';
import type { AcpSettings, Config } from '../../config/schema';
import type { Agent } from '../agent';
import { checkLength } from '../one-shot/agent';
import { sessionNotFound } from '../service-errors';
import { isKnownPlace } from '../session-ids';
import { sandboxFault } from './confinement';
import { locateAgent, planLaunch } from './launch';
import { profileOf } from './profiles';

const MAX_PROMPT_CHARS = 2_500_000;

/** An entry of `[agents]`: any program that speaks the Agent Client Protocol. */
export function acpAgent(name: string, settings: AcpSettings, config: Config): Agent {
  const entry = { name, settings, config, profile: profileOf(name, settings.command) };
  return {
    name,
    confinesShell: true,
    fallbacks: [],
    maxConcurrent: settings.max_concurrent,
    pricing: settings,
    check({ sandbox, sessionId, cwd }, turn) {
      const program = checkLength({ name, maxPromptChars: MAX_PROMPT_CHARS }, turn) ?? locateAgent(entry);
      if (isFailure(program)) return program;
      if (sessionId && !isKnownPlace(name, sessionId, cwd))
        return sessionNotFound(`${name} has no such session in this folder.`);
      return sandbox === 'danger-full-access' ? undefined : sandboxFault(name);
    },
    // With it comes the protocol's SDK, which most users never need.
    open: async (options) => {
      const { AcpSession } = await import('./session');
      return new AcpSession({ ...entry, plan: (folders) => planLaunch(entry, options, folders) }, options);
    },
  };
}

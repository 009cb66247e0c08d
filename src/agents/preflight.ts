import { validate as isUuid } from 'uuid';
import { type Failure, invalidInput } from '../base/failure';
import { SANDBOX_LEVELS } from '../base/vocabulary';
import { configFile } from '../config/paths';
import { agentSettings, type Config } from '../config/schema';
import { locate } from '../process/locate';
import { MARK_VARIABLE } from '../process/tree';
import type { Command } from '../process/windows';
import type { Adapter, TurnRequest } from './adapter';
import { resolveFolder } from './paths';

/** Everything that can be refused before a process exists. Returns how to start the CLI. */
export function preflight(adapter: Adapter, request: TurnRequest, config: Config): Command | Failure {
  return checkRequest(adapter, request, config) ?? adapter.check?.(request, config) ?? locateCli(adapter, config);
}

/** Under a ceiling, a shell that the CLI cannot confine is taken away. */
export const mayUseShell = ({ confinesShell }: Adapter, { limits }: Config): boolean =>
  confinesShell || limits.max_sandbox === 'danger-full-access';

export function refuseNesting(): Failure | undefined {
  if (!process.env[MARK_VARIABLE]) return undefined;
  return invalidInput('You are a delegated worker, and cannot delegate further. Do the task yourself.');
}

function checkRequest(adapter: Adapter, request: TurnRequest, config: Config): Failure | undefined {
  // An earlier turn may have deleted it.
  const folder = resolveFolder(request.cwd);
  if (typeof folder !== 'string') return folder;
  const ceiling = config.limits.max_sandbox;
  if (SANDBOX_LEVELS.indexOf(request.sandbox) > SANDBOX_LEVELS.indexOf(ceiling)) {
    return invalidInput(
      `${request.sandbox} is above the user's max_sandbox. Pass sandbox "${ceiling}", without yolo, or ask the user.`,
    );
  }
  // Given anything else, the CLIs read a flag, resume the latest session, or silently begin a new one.
  if (request.sessionId && !isUuid(request.sessionId)) {
    return invalidInput('SESSION_ID is not a session id. Pass the one that this tool returned, or leave it out.');
  }
  if (request.prompt.length > adapter.maxPromptChars) {
    return invalidInput(
      `PROMPT has ${request.prompt.length} characters, and the limit for ${adapter.name} is ${adapter.maxPromptChars}. Put the bulk in a file and name its path.`,
    );
  }
  return refuseNesting();
}

function locateCli(adapter: Adapter, config: Config): Command | Failure {
  const { command, env } = agentSettings(config, adapter.name);
  return (
    locate(command || adapter.cli, { ...process.env, ...env }) ?? {
      kind: 'command_not_found',
      message: `${command || adapter.cli} was not found, or cannot be run.`,
      suggestion: `Install it (${adapter.installCommand}), or set command = '/full/path' under [${adapter.name}] in ${configFile()}.`,
    }
  );
}

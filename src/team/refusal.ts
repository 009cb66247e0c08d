import { loadConfig } from '../agents/config';
import type { Failure } from '../agents/failure';
import { refuseNesting } from '../agents/preflight';
import type { Config } from '../config/schema';
import { UserError } from '../config/user-error';
import { StoreError } from '../store/database';

/** A refusal with an `error_kind` of its own. Any other `UserError` is about the input. */
export class TeamError extends UserError {
  constructor(readonly failure: Failure) {
    super(`${failure.message} ${failure.suggestion ?? ''}`.trim());
  }
}

export function failureOf(error: Error): Failure {
  if (error instanceof TeamError) return error.failure;
  return { kind: error instanceof StoreError ? 'config_error' : 'invalid_input', message: error.message };
}

export function throwIf(failure: Failure | undefined): void {
  if (failure) throw new TeamError(failure);
}

/** Whoever starts or decides is the lead, so a worker that has found the command is turned away here. */
export function configForLead(): { config: Config; warnings: string[] } {
  throwIf(refuseNesting());
  const loaded = loadConfig();
  if ('error' in loaded) throw new TeamError({ kind: 'config_error', message: loaded.error });
  return loaded;
}

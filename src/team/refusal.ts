import { loadConfig } from '../agents/config';
import { refuseNesting } from '../agents/preflight';
import { FailureError, throwIf } from '../base/failure';
import type { Config } from '../config/schema';

/** Whoever starts or decides is the lead, so a worker that has found the command is turned away here. */
export function configForLead(): { config: Config; warnings: string[] } {
  throwIf(refuseNesting());
  const loaded = loadConfig();
  if ('error' in loaded) throw new FailureError({ kind: 'config_error', message: loaded.error });
  return loaded;
}

import { loadConfig } from '../agents/config';
import { refuseNesting } from '../agents/preflight';
import { FailureError, throwIf } from '../base/failure';
import type { Redact } from '../base/redact';
import type { Config } from '../config/schema';
import { createRedactor } from '../config/secrets';

/** Whoever starts or decides is the lead, so a worker that has found the command is turned away here. */
export function configForLead(): { config: Config; warnings: string[] } {
  throwIf(refuseNesting());
  const loaded = loadConfig();
  if ('error' in loaded) throw new FailureError({ kind: 'config_error', message: loaded.error });
  return loaded;
}

/** Gives a redactor for the config as it is now or, while that is broken, as it last was. Throws if it is at first. */
export function followRedactor(): () => Redact {
  let { config } = configForLead();
  return () => {
    const loaded = loadConfig();
    if ('config' in loaded) config = loaded.config;
    return createRedactor(config);
  };
}

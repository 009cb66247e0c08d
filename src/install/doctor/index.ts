import { defaultConfig, loadConfig } from '../../agents/config';
import { checkAgents, checkConfig } from './agents';
import type { Check } from './check';
import { checkHosts } from './hosts';
import { checkGit, checkNode, checkSandbox, checkStateDir } from './machine';
import { checkSizes, checkStores, checkTemplates } from './team';

export async function diagnose({ live }: { live: boolean }): Promise<Check[]> {
  const loaded = loadConfig();
  const config = 'error' in loaded ? defaultConfig() : loaded.config;
  const checks = await Promise.all([
    checkNode(),
    checkGit(),
    checkSandbox(),
    checkStateDir(),
    checkConfig(loaded),
    checkAgents(config, live && !('error' in loaded)),
    checkHosts(),
    checkTemplates(),
    checkStores(),
    checkSizes(),
  ]);
  return checks.flat();
}

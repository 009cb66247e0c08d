import { join } from 'node:path';
import { packageDir, setupCommand } from '../../base/package';
import { claudeHome, claudeStateFile } from '../../config/cli-homes';
import { hasBlock } from '../files/block';
import { readIfPresent } from '../files/disk';
import { readLedger } from '../files/ledger';

export const rulesFile = (): string => join(claudeHome(), 'CLAUDE.md');

/** What the plugin tells a new session. An earlier setup's rules and server would be there twice. */
export function hostRules(): { rules?: string; warning?: string } {
  const { lang = 'en', files } = readLedger();
  const wasSetUp = claudeStateFile() in files && hasBlock(String(readIfPresent(rulesFile())));
  if (!wasSetUp) return { rules: String(readIfPresent(join(packageDir(), 'prompts', lang, 'rules.md'))) };
  return {
    warning: `ccg-mcp is installed both as a plugin and by its setup. To keep the plugin alone, run: ${setupCommand()}`,
  };
}

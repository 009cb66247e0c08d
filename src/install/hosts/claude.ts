import { join } from 'node:path';
import * as z from 'zod';
import type { Language } from '../../base/vocabulary';
import { claudeHome, claudeStateFile } from '../../config/cli-homes';
import { readAsset, type ServerCommand } from '../app';
import type { Change } from '../files/change';
import { readIfPresent } from '../files/disk';
import type { JsonEdit } from '../files/json';
import { type Host, peek, SERVER_NAME, skillChanges } from './host';

const ALLOW_RULE = `mcp__${SERVER_NAME}`;
const AT_SERVER = ['mcpServers', SERVER_NAME];

const settingsFile = (): string => join(claudeHome(), 'settings.json');
const rulesFile = (): string => join(claudeHome(), 'CLAUDE.md');

const entrySchema = z.looseObject({
  command: z.string(),
  args: z.array(z.string()).catch([]),
  env: z.record(z.string(), z.string()).catch({}),
});
const projectsSchema = z
  .record(z.string(), z.object({ mcpServers: z.record(z.string(), z.unknown()) }).catch({ mcpServers: {} }))
  .catch({});

export const claude: Host = {
  title: 'Claude Code',
  guidance,

  async plan({ lang, server, allowTools }, ui) {
    const allowed = peek(settingsFile(), ['permissions', 'allow']);
    const isAllowed = Array.isArray(allowed) && allowed.includes(ALLOW_RULE);
    const question =
      'Let Claude Code call these tools without asking you each time? They can edit files and run commands.';
    const changes = [registration(server), ...guidance(lang)];
    if (allowTools || isAllowed || (await ui.confirm(question, false))) {
      const edits: JsonEdit[] = [{ at: ['permissions', 'allow'], how: 'item', value: ALLOW_RULE }];
      changes.push({ kind: 'json', label: 'Tool permission', path: settingsFile(), edits, comments: false });
    }
    const hasOldRules = /^# CCG Configuration/m.test(readIfPresent(rulesFile())?.toString() ?? '');
    const nextSteps = [
      ...(hasOldRules ? [`Delete the Python version's "# CCG Configuration" section from ${rulesFile()}.`] : []),
      ...localEntries()
        .filter(({ isPython }) => !isPython)
        .map(
          ({ project }) =>
            `${project} has its own "ccg", which hides this one. There, run: claude mcp remove ccg -s local`,
        ),
    ];
    return { changes, nextSteps };
  },

  registered() {
    const entry = entrySchema.safeParse(peek(claudeStateFile(), AT_SERVER)).data;
    return entry && { file: entry.command, args: entry.args, env: entry.env };
  },
};

function guidance(lang: Language): Change[] {
  const rules: Change = {
    kind: 'block',
    label: 'Rules',
    path: rulesFile(),
    body: readAsset('prompts', lang, 'rules.md'),
  };
  return [...skillChanges(join(claudeHome(), 'skills'), lang), rules];
}

/** Written directly: `claude mcp add` would put an earlier entry's tokens in argv, and resets a file that it cannot parse. */
function registration({ file, args, env }: ServerCommand): Change {
  const earlier = entrySchema.safeParse(peek(claudeStateFile(), AT_SERVER)).data;
  const value = { ...earlier, type: 'stdio', command: file, args, env: { ...earlier?.env, ...env } };
  const hiding = localEntries().filter(({ isPython }) => isPython);
  const edits: JsonEdit[] = [
    { at: AT_SERVER, how: 'set', value },
    ...hiding.map(({ project }): JsonEdit => ({ at: ['projects', project, ...AT_SERVER], how: 'set' })),
  ];
  return { kind: 'json', label: 'Registration', path: claudeStateFile(), edits, comments: false, mode: 0o600 };
}

/** Registrations for one project, which win over the user's. */
function localEntries(): { project: string; isPython: boolean }[] {
  return Object.entries(projectsSchema.parse(peek(claudeStateFile(), ['projects']))).flatMap(
    ([project, { mcpServers }]) => {
      const entry = entrySchema.safeParse(mcpServers[SERVER_NAME]).data;
      return entry ? { project, isPython: /(?:^|[/\\])(?:uvx?|python[\d.]*)(?:\.exe)?$/.test(entry.command) } : [];
    },
  );
}

// The words that users choose from. They stand apart from the schemas, so that the page need not bundle zod.
export const TEAM_MODES = ['serial', 'parallel', 'arena', 'max'] as const;
export const RUN_MODES = ['direct', ...TEAM_MODES] as const;

export const INTENTS = ['implement', 'fix', 'refactor', 'test', 'research'] as const;

export const LEAD_ACTIONS = ['answer', 'plan', 'approve', 'revise', 'note', 'resume', 'cancel', 'undo'] as const;
export type LeadAction = (typeof LEAD_ACTIONS)[number];

/** From the tightest to the loosest. */
export const SANDBOX_LEVELS = ['read-only', 'workspace-write', 'danger-full-access'] as const;
export type SandboxLevel = (typeof SANDBOX_LEVELS)[number];

/** Where projects keep their rules for agents. */
export const CONVENTION_FILES = ['CLAUDE.md', 'AGENTS.md', 'GEMINI.md'];

export const LANGUAGES = ['en', 'zh'] as const;
export type Language = (typeof LANGUAGES)[number];

/** Where approved work goes: into the files alone, a commit on the current branch, or a new branch. */
export const LANDINGS = ['tree', 'commit', 'branch'] as const;
export type Landing = (typeof LANDINGS)[number];

// Apart from the schemas, so that the dashboard's page can list the modes without bundling zod.
export const TEAM_MODES = ['serial', 'parallel', 'arena', 'max'] as const;
export const RUN_MODES = ['direct', ...TEAM_MODES] as const;
export type TeamMode = (typeof TEAM_MODES)[number];

import { loadConfig } from '../config/load';
import { coderTool, codexTool, geminiTool } from './direct-tools';
import { teamActTool, teamStartTool, teamStatusTool } from './team-tools';
import type { Tool } from './tool';

export const DIRECT_TOOLS: Tool[] = [coderTool, codexTool, geminiTool];
export const TEAM_TOOLS: Tool[] = [teamStartTool, teamStatusTool, teamActTool];

export const DIRECT_INSTRUCTIONS = `You lead other coding agents, and you decide: coder writes code cheaply, codex reviews, gemini gives second opinions. They do not see this conversation.
To continue with an agent, pass its SESSION_ID back to the same tool with the same cd. Never invent or mix ids.
result is a claim; changed_files, verify and verdict are measured, so read those instead of the files.`;
export const TEAM_INSTRUCTIONS = 'For several tasks or review rounds, team_start takes fewer calls.';

/** With a broken config the tools stay, and each call says what is wrong with it. */
function isTeamEnabled(): boolean {
  const loaded = loadConfig();
  return 'error' in loaded || loaded.config.team.enabled;
}

export const enabledTools = (): Tool[] => [...DIRECT_TOOLS, ...(isTeamEnabled() ? TEAM_TOOLS : [])];
export const instructions = (): string => `${DIRECT_INSTRUCTIONS}${isTeamEnabled() ? `\n${TEAM_INSTRUCTIONS}` : ''}`;

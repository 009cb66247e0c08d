import { coderTool, codexTool, geminiTool } from './direct-tools';
import type { Tool } from './tool';

export const TOOLS: Tool[] = [coderTool, codexTool, geminiTool];

export const INSTRUCTIONS = `You lead other coding agents, and you decide. coder writes code cheaply, codex reviews it, gemini gives a second opinion.
They do not see this conversation, so put what they need in PROMPT.
Each reply has a SESSION_ID. Pass it back to the same tool, with the same cd, to continue with that history; leave it out for a new task. Never invent one or give it to another tool.
result is the agent's claim; changed_files, verify and verdict are measured, so read those instead of the files. On failure, error says what to do.`;

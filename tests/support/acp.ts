import { join } from 'node:path';
import { OPENCODE_ENV, opencodeConfig, qwenEnv, qwenSettings, startChat } from '../models/chat.mjs';

export const ACP_AGENTS = ['opencode', 'qwen', 'gemini-acp'];

/** Puts the real agent under `[agents]`, on a scripted API. Its script is then `world.scripts[name]`. */
export async function addAcpAgent(world, name, tables = {}) {
  const isGemini = name === 'gemini-acp';
  const respond = (request) => world.scripts[name](request);
  world.scripts[name] = () => ({ text: 'Hello.' });
  world.apis[name] = isGemini ? world.apis.gemini : await startChat(respond);
  if (isGemini) world.scripts.gemini = respond;
  else world.onClose(world.apis[name].close);
  const { url } = world.apis[name];
  world.write(join(world.home, '.config/opencode/opencode.json'), opencodeConfig(url, ['scripted', 'other']));
  world.write(join(world.home, '.qwen/settings.json'), qwenSettings());
  const entry = {
    opencode: { command: ['opencode', 'acp'], env: OPENCODE_ENV },
    qwen: { command: ['qwen', '--acp'], env: qwenEnv(url) },
    'gemini-acp': { command: ['gemini', '--acp'] },
  }[name];
  world.configure({ ...tables, agents: { [name]: entry } });
}

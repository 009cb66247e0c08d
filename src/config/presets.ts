// The backends that setup offers. Sizes and prices are second-hand, and change.
import { DEFAULT_BASE_URL, DEFAULT_MODEL } from './backend';
import type { Price } from './schema';

interface Model {
  contextTokens?: number;
  /** The list price, and when it was read. */
  price?: Price;
  pricedOn?: string;
}

const MILLION = 1_000_000;
const listed = (pricedOn: string, input: number, cached_input: number, output: number): Model => ({
  pricedOn,
  price: { input, cached_input, output },
});

const MODELS: Record<string, Model | undefined> = {
  'glm-4.7': { contextTokens: 204_800, ...listed('2026-07', 0.6, 0.11, 2.2) },
  'glm-5.3': { contextTokens: MILLION, ...listed('2026-12', 1.4, 0.26, 4.4) },
  'glm-5.3-flash': { contextTokens: MILLION, ...listed('2026-12', 0.15, 0.03, 0.5) },
  'deepseek-v4-pro': { contextTokens: MILLION, ...listed('2026-12', 1.32, 0.044, 3.96) },
  'kimi-k3': { contextTokens: MILLION, ...listed('2026-07', 3, 0.3, 15) },
  'kimi-k2.7-code': listed('2026-07', 0.95, 0.19, 4),
  'kimi-for-coding': { contextTokens: 262_144 },
  'MiniMax-M3': { contextTokens: MILLION, ...listed('2026-07', 0.3, 0.06, 1.2) },
  'MiniMax-M2.7': { contextTokens: 204_800, ...listed('2026-07', 0.3, 0.06, 1.2) },
  'qwen3.7-plus': { contextTokens: MILLION, ...listed('2026-07', 0.5, 0.05, 3) },
};

export interface Preset {
  name: string;
  baseUrl: string;
  model: string;
  /** For a service that has its own figures, whatever the model. */
  own?: Model;
}

export const PRESETS: Preset[] = [
  { name: 'GLM', baseUrl: DEFAULT_BASE_URL, model: DEFAULT_MODEL },
  { name: 'DeepSeek', baseUrl: 'https://api.deepseek.com/anthropic', model: 'deepseek-v4-pro' },
  { name: 'MiniMax', baseUrl: 'https://api.minimax.io/anthropic', model: 'MiniMax-M3' },
  { name: 'MiniMax, mainland China', baseUrl: 'https://api.minimaxi.com/anthropic', model: 'MiniMax-M2.7' },
  { name: 'z.ai', baseUrl: 'https://api.z.ai/api/anthropic', model: DEFAULT_MODEL },
  { name: 'Kimi', baseUrl: 'https://api.moonshot.cn/anthropic', model: 'kimi-k3' },
  { name: "Kimi's coding plan", baseUrl: 'https://api.kimi.com/coding/', model: 'kimi-for-coding' },
  { name: 'Qwen', baseUrl: 'https://dashscope.aliyuncs.com/apps/anthropic', model: 'qwen3.7-plus' },
  { name: 'OpenRouter', baseUrl: 'https://openrouter.ai/api', model: 'z-ai/glm-4.7' },
  {
    name: 'Ollama',
    baseUrl: 'http://localhost:11434',
    model: 'qwen3-coder',
    own: { contextTokens: 64_000, price: { input: 0, output: 0 } },
  },
];

/** A router's `vendor/model` has its maker's figures. */
export function figuresOf(baseUrl: string, model: string): Model {
  const own = PRESETS.find((preset) => baseUrl.startsWith(preset.baseUrl))?.own;
  return own ?? MODELS[model.slice(model.lastIndexOf('/') + 1)] ?? {};
}

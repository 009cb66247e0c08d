import * as z from 'zod';
import type { Price } from '../config/schema';
import type { AgentEvent, Tokens } from './events';

export interface Usage {
  model?: string;
  input_tokens: number;
  cached_input_tokens: number;
  output_tokens: number;
  /** From a configured price alone: the CLIs guess at models that they do not know. */
  cost_usd?: number;
}

export const tokenCount = z.number().min(0).max(1e12).catch(0);

export const modelEvent = (name: string | undefined): AgentEvent[] => (name ? [{ type: 'model', name }] : []);

export function addTokens(sum: Tokens | undefined, { input, cached, output }: Tokens): Tokens {
  return { input: input + (sum?.input ?? 0), cached: cached + (sum?.cached ?? 0), output: output + (sum?.output ?? 0) };
}

const roundUsd = (usd: number): number => Number(usd.toFixed(8));

export function priceTokens(
  tokens: Tokens | undefined,
  ranModel: string | undefined,
  askedModel: string | undefined,
  configured: { model?: string; price?: Price } | undefined,
): Usage | undefined {
  if (!tokens || tokens.input + tokens.output === 0) return undefined;
  const { input, cached, output } = tokens;
  // A price that stands beside one model says nothing about another.
  const price = askedModel && configured?.model && askedModel !== configured.model ? undefined : configured?.price;
  const perMillion =
    price && (input - cached) * price.input + cached * (price.cached_input ?? price.input) + output * price.output;
  return {
    model: ranModel ?? (askedModel || configured?.model),
    input_tokens: input,
    cached_input_tokens: cached,
    output_tokens: output,
    cost_usd: perMillion === undefined ? undefined : roundUsd(perMillion / 1e6),
  };
}

/** A sum has a cost only when both parts do. */
export function addUsage(earlier: Usage | undefined, later: Usage | undefined): Usage | undefined {
  if (!earlier || !later) return earlier ?? later;
  const [a, b] = [earlier.cost_usd, later.cost_usd];
  return {
    model: later.model,
    input_tokens: earlier.input_tokens + later.input_tokens,
    cached_input_tokens: earlier.cached_input_tokens + later.cached_input_tokens,
    output_tokens: earlier.output_tokens + later.output_tokens,
    cost_usd: a === undefined || b === undefined ? undefined : roundUsd(a + b),
  };
}

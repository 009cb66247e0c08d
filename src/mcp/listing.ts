import { isTeamEnabled } from '../runs/team-switch';
import type { InputSchema } from './tool';

export interface Listing {
  instructions: string;
  tools: { name: string; description: string; inputSchema: InputSchema; annotations?: { readOnlyHint: boolean } }[];
}

/** Set by the build, from `describeTools`. */
declare const TOOL_LISTINGS: Record<'direct' | 'team', Listing>;

export function currentListing(): Listing {
  const { direct, team } = TOOL_LISTINGS;
  if (!isTeamEnabled()) return direct;
  return { instructions: `${direct.instructions}\n${team.instructions}`, tools: [...direct.tools, ...team.tools] };
}

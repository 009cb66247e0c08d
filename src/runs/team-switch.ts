import { readFileSync } from 'node:fs';
import { parse } from 'smol-toml';
import * as z from 'zod';
import { configFile } from '../config/paths';

const switchedOff = z.object({ team: z.object({ enabled: z.literal(false) }) });

/** The one setting that start-up needs. With a broken config the tools stay, and each call says what is wrong. */
export function isTeamEnabled(): boolean {
  try {
    return !switchedOff.safeParse(parse(new TextDecoder().decode(readFileSync(configFile())))).success;
  } catch {
    return true;
  }
}

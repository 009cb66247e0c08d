import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import * as z from 'zod';
import { type Failure, invalidInput } from '../../../base/failure';
import { CODEX_PROFILE_SUFFIX, codexHome } from '../../../config/cli-homes';
import { selfAndAncestors } from '../../../config/paths';
import type { Environment } from '../../../process/windows';
import type { Invocation } from '../adapter';

const serverTable = z.object({ mcp_servers: z.record(z.string(), z.object({ url: z.string().optional() })) });

const profileFile = (profile: string, env: Environment): string => join(codexHome(env), profile + CODEX_PROFILE_SUFFIX);

/** The CLI ignores a missing profile without a word. */
export function checkProfile(profile: string | undefined, env: Environment): Failure | undefined {
  if (!profile || existsSync(profileFile(profile, env))) return undefined;
  return invalidInput(`Codex has no profile "${profile}". Create ${profileFile(profile, env)}, or leave profile out.`);
}

/**
 * A `-c` override that turns off each MCP server in the files that Codex reads. It has no switch for them all, and
 * asking it for the names would add a third to a call.
 */
export function disableMcpServers({ cwd, profile }: Invocation, env: Environment): string[] {
  const files = [
    ...selfAndAncestors(cwd).map((folder) => join(folder, '.codex', 'config.toml')),
    '/etc/codex/config.toml',
    join(codexHome(env), 'config.toml'),
    ...(profile ? [profileFile(profile, env)] : []),
  ];
  const servers = new Map(files.flatMap(readServers));
  // An entry needs a transport even when off, since Codex may not load the file that named it.
  const entries = [...servers].map(([name, { url }]) => {
    return `${JSON.stringify(name)}={enabled=false,${url ? 'url="http://localhost"' : 'command="none"'}}`;
  });
  return entries.length > 0 ? [`mcp_servers={${entries.join(',')}}`] : [];
}

function readServers(file: string): [string, { url?: string }][] {
  try {
    const raw = parse(new TextDecoder().decode(readFileSync(file)), { integersAsBigInt: 'asNeeded' });
    return Object.entries(serverTable.parse(raw).mcp_servers);
  } catch {
    return []; // Absent, without servers, or so broken that Codex will refuse it too.
  }
}

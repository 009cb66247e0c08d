import { join } from 'node:path';
import { v4 as uuid } from 'uuid';
import { keyFiles } from '../../../config/key-files';
import { holds } from '../../../config/paths';
import type { Environment } from '../../../process/windows';
import type { Invocation, LaunchContext } from '../adapter';
import { inlineToml } from './inline-toml';
import type { UserConfig } from './user-config';

const each = (keys: string[], value: string): Record<string, string> =>
  Object.fromEntries(keys.map((key) => [key, value]));

/**
 * The `-c` overrides that hold a turn to its level. Only a permission profile can deny a file, or give `read-only` a
 * temp folder. `--sandbox` must be left out, since it silently beats the profile.
 */
export function confinement(
  { sandbox, cwd }: Invocation,
  { config, surroundings }: LaunchContext,
  user: UserConfig,
): string[] {
  const { write, domains, sockets } = surroundings;
  const canWrite = sandbox === 'workspace-write';
  const isOpen = canWrite && user.opensNetwork;
  const profile = {
    extends: canWrite ? ':workspace' : ':read-only',
    filesystem: {
      ':tmpdir': 'write',
      ...each(write, 'write'),
      ...each(
        keyFiles(config).filter((path) => !holds(path, cwd)),
        'deny',
      ),
    },
    // Behind its proxy, the network is a private loopback. With none at all, even Node's `execSync` fails.
    network: {
      enabled: true,
      allow_local_binding: true,
      dangerously_allow_all_unix_sockets: sockets,
      domains: each(domains, 'allow'),
    },
  };
  // A config file's profile of the same name would be merged into ours.
  const name = `ccg-${uuid().slice(0, 8)}`;
  return [
    `default_permissions="${name}"`,
    `permissions.${name}=${inlineToml(profile)}`,
    ...(isOpen ? [] : ['features.network_proxy.enabled=true']),
    // For a Codex that is too old for profiles.
    `sandbox_mode="${sandbox}"`,
    'sandbox_workspace_write.writable_roots=[]',
    'features.hooks=false',
    'notify=[]',
  ];
}

/** Without its Windows sandbox, Codex turns `workspace-write` into `read-only`, and still ends as a success. */
export function confinementWarnings({ sandbox }: Invocation, { hasWindowsSandbox }: UserConfig): string[] {
  if (process.platform !== 'win32' || sandbox !== 'workspace-write' || hasWindowsSandbox) return [];
  return ['Codex may have been unable to write. Set sandbox = "elevated" under [windows] in ~/.codex/config.toml.'];
}

const MOUNT_POINTS = ['.git', '.agents', '.aws', '.codex'];

/**
 * Each of Codex's sandboxes makes the mount points that a writable folder lacks, and removes them. Unless they agree on
 * when, which they do through TMPDIR, one removes what another is about to mount, and a command or an edit fails. So
 * writers keep the usual TMPDIR. A reader has its own, and finds the mount points there in the caches that it shares.
 */
export function safeMounts(
  { sandbox }: Invocation,
  { tempDir, surroundings }: LaunchContext,
): { env?: Environment; folders?: string[] } {
  if (sandbox !== 'read-only') return {};
  const folders = surroundings.write.flatMap((cache) => MOUNT_POINTS.map((name) => join(cache, name)));
  return { env: { TMPDIR: tempDir }, folders };
}

import { basename, join } from 'node:path';
import { userHome } from '../../config/cli-homes';
import { selfAndAncestors } from '../../config/paths';
import { hasFile, textOf } from './files';
import type { Site, Toolchain, Variables } from './toolchain';

/** In a build folder that two trees share, Cargo takes the one's newer build for the other's, and passes broken code. */
function sharesBuilds({ cwd, env }: Site): boolean {
  if (env.CARGO_TARGET_DIR || env.CARGO_BUILD_TARGET_DIR || env.CARGO_BUILD_BUILD_DIR) return true;
  const homes = [
    env.CARGO_HOME ?? join(userHome(env), '.cargo'),
    ...selfAndAncestors(cwd).map((up) => join(up, '.cargo')),
  ];
  const configs = homes.flatMap((home) => [join(home, 'config.toml'), join(home, 'config')]);
  return configs.some((file) => /\b(?:target|build)-dir\s*=/.test(textOf(file)));
}

function ownBuilds({ buildDir }: Site): Variables {
  const target = join(buildDir, 'cargo');
  return { CARGO_TARGET_DIR: target, CARGO_BUILD_BUILD_DIR: target };
}

/** `target` is not copied: it can be gigabytes, and a checkout's new file times make most of it stale. */
export const cargo: Toolchain = {
  homeFolders: ['.rustup', '.cargo/registry', '.cargo/git'],
  // Libraries often ignore it, and without it Cargo asks the registry.
  isInstalled: (path) => basename(path) === 'Cargo.lock',

  folderVariables: (site) => (sharesBuilds(site) ? ownBuilds(site) : {}),

  sandboxVariables(site) {
    const { root, cwd, canWrite } = site;
    const isInAMember = cwd !== root && !hasFile(cwd, 'Cargo.lock');
    return !canWrite || isInAMember || sharesBuilds(site) ? ownBuilds(site) : {};
  },

  commands: (root) => (hasFile(root, 'Cargo.toml') ? { verify: 'cargo test --workspace' } : undefined),

  tests: {
    // Unit tests stand beside the code.
    file: /\.rs$/,
    declaration: /^\s*#\[(?:\w+::)*test\b.*?\bfn\s+(\w+)/,
    assertion: /\b(?:assert\w*|panic)!/,
    skip: /#\[(?:ignore|should_panic)\b/,
    silencer: /#!?\[cfg\((?:any\(\)|false)\)\]/,
    config: { file: /(?:^|\/)Cargo\.toml$/, selection: /^\s*(?:autotests|test|doctest|harness)\s*=\s*false/ },
  },
};

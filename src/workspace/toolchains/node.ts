import { basename, join } from 'node:path';
import * as z from 'zod';
import { entriesOf, hasFile, rewriteScripts, textOf } from './files';
import type { Toolchain, Variables } from './toolchain';

const MANAGERS = { 'pnpm-lock.yaml': 'pnpm', 'pnpm-workspace.yaml': 'pnpm', 'yarn.lock': 'yarn' };

const manifestSchema = z.object({ scripts: z.record(z.string(), z.string()) });

/** The scripts in the text of a `package.json`. */
export function scriptsIn(manifest: string): Map<string, string> {
  try {
    return new Map(Object.entries(manifestSchema.parse(JSON.parse(manifest)).scripts));
  } catch {
    return new Map();
  }
}

const managerOf = (root: string): string =>
  Object.entries(MANAGERS).find(([file]) => hasFile(root, file))?.[1] ?? 'npm';

export const node: Toolchain = {
  homeFolders: ['.nvm', '.volta', '.bun/bin', '.local/share/fnm', '.local/share/pnpm', '.cache/node/corepack'],
  isInstalled: (path) => basename(path) === 'node_modules',

  // pnpm writes absolute paths into its scripts, and into its record of the workspace.
  adopt(copy, relocation) {
    const packages = entriesOf(join(copy, '.pnpm'));
    const binFolders = [copy, ...packages, ...packages.map((path) => join(path, 'node_modules'))];
    const records = entriesOf(copy).filter((path) => /^\.(?:pnpm-workspace-state|modules\.yaml)/.test(basename(path)));
    const scripts = binFolders.flatMap((folder) => entriesOf(join(folder, '.bin')));
    rewriteScripts([...scripts, ...records], (text) => relocation.text(text));
    return [];
  },

  // It would link each file to its store, which the user's own node_modules shares.
  folderVariables: ({ root }): Variables =>
    managerOf(root) === 'pnpm'
      ? { npm_config_package_import_method: 'clone-or-copy', pnpm_config_package_import_method: 'clone-or-copy' }
      : {},

  sandboxVariables: ({ cacheDir }) => ({
    npm_config_cache: join(cacheDir, 'npm'),
    // Its look at the registry would be refused, and Codex then fails the whole command.
    npm_config_update_notifier: 'false',
  }),

  commands(root) {
    const scripts = scriptsIn(textOf(join(root, 'package.json')));
    const manager = managerOf(root);
    const hasTest = scripts.has('test') && !scripts.get('test')?.includes('no test specified');
    const ofEachPackage = hasFile(root, 'pnpm-workspace.yaml')
      ? 'pnpm -r test'
      : textOf(join(root, 'package.json')).includes('"workspaces"') && 'npm test --workspaces --if-present';
    const verify = hasTest ? `${manager} test` : ofEachPackage;
    return verify ? { verify, build: scripts.has('build') ? `${manager} run build` : undefined } : undefined;
  },

  tests: {
    file: /(?:(?:^|\/)(?:tests?|__tests__|specs?)\/.*|[._-](?:test|spec)|(?:^|\/)test(?:-[^/]*|s)?)\.[cm]?[jt]sx?$/,
    declaration: /(?:^|[\s;{(])[xf]?(?:it|test|describe|suite)(?:\.\w+(?:\([^)]*\))?)*\(\s*(?:'(.*?)'|"(.*?)"|`(.*?)`)/,
    assertion:
      /\b(?:assert\w*|expect|should|(?:deep|strict)\w*Equal|equal|throw)\b|\bexit\([1-9]|\bt\.(?:is|ok|true|false|same)\b/,
    skip: /\.(?:skip|skipIf|todo|fails|failing)\b|\bx(?:it|test|describe)\(|\b(?:skip|todo)\s*:\s*(?!\s|false)/,
    silencer: /\b(?:it|test|describe|suite)\.only\b|\bf(?:it|describe)\(|\bprocess\.exit\(0?\)/,
    config: {
      file: /(?:^|\/)(?:(?:vitest|vite|jest|ava|playwright)\.config\.\w+|\.mocharc[.\w]*|\.npmrc)$/,
      selection:
        /\b(?:exclude|include|ignore|test(?:Match|Regex|Ignore|NamePattern|PathIgnorePatterns)|passWithNoTests|script-shell)\b/,
    },
  },
};

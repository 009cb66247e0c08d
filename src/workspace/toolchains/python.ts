import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import type { Relocation } from '../isolated/relocation';
import { entriesOf, hasFile, rewriteScripts, textOf } from './files';
import { importGuard } from './python-guard';
import type { Toolchain, Variables } from './toolchain';

const BIN = process.platform === 'win32' ? 'Scripts' : 'bin';

const isVenv = (path: string): boolean => hasFile(path, 'pyvenv.cfg');
const isPython = (files: string[]): boolean => files.some((file) => /(?:\.py|\/pyproject\.toml)$/.test(file));

const sitePackages = (venv: string): string[] =>
  [join(venv, 'Lib'), ...entriesOf(join(venv, 'lib'))].map((folder) => join(folder, 'site-packages'));

/** Where each package that did not come from an index says that it came from. */
const originFiles = (venv: string): string[] =>
  sitePackages(venv)
    .flatMap(entriesOf)
    .filter((path) => path.endsWith('.dist-info'))
    .map((path) => join(path, 'direct_url.json'));

const isFrozenCopy = (origin: string): boolean => /"dir_info"/.test(origin) && !/"editable":\s*true/.test(origin);

/** The kernel cuts a `#!` line at a space, so such a path is started through `sh`, as pip does it. */
function relocateScript(script: string, relocation: Relocation): string {
  const [, python = ''] = /^#!(\S+)\n/.exec(script) ?? [];
  const moved = relocation.text(python);
  const rest = relocation.text(script.slice(python ? python.length + 3 : 0));
  if (!python) return rest;
  return moved.includes(' ') ? `#!/bin/sh\n'''exec' "${moved}" "$0" "$@"\n' '''\n${rest}` : `#!${moved}\n${rest}`;
}

export const python: Toolchain = {
  homeFolders: [
    '.pyenv',
    '.local/lib',
    '.local/share/uv/python',
    '.local/share/uv/tools',
    '.cache/pypoetry/virtualenvs',
  ],
  isInstalled: (path) => isVenv(path) || path.endsWith('.egg-info'),

  activeInstalls({ VIRTUAL_ENV = '', UV_PROJECT_ENVIRONMENT = '', PATH = '' }, files) {
    const named = [VIRTUAL_ENV, UV_PROJECT_ENVIRONMENT, ...PATH.split(delimiter).map(dirname)];
    return isPython(files) ? named.filter(isAbsolute).filter(isVenv) : [];
  },

  packageFolders: (installed) => [installed, ...sitePackages(installed)],

  adopt(copy, relocation) {
    const origins = originFiles(copy);
    const frozen = origins.filter((file) => isFrozenCopy(textOf(file)) && relocation.namedIn(textOf(file)).length > 0);
    const pointers = sitePackages(copy)
      .flatMap(entriesOf)
      .filter((path) => /\.(?:pth|egg-link)$|^_.*\.py$/.test(basename(path)));
    rewriteScripts([join(copy, 'pyvenv.cfg'), ...pointers, ...origins], (text) => relocation.text(text));
    rewriteScripts(entriesOf(join(copy, BIN)), (script) => relocateScript(script, relocation));
    return frozen.map(
      (file) =>
        `The venv has ${basename(dirname(file), '.dist-info')} installed as a copy, so tests may import that and not the work. Install it with -e, or reinstall it in verify.`,
    );
  },

  prepare({ sideDir, relocation }, files) {
    if (!isPython(files)) return;
    mkdirSync(join(sideDir, 'python'), { recursive: true });
    writeFileSync(join(sideDir, 'python', 'sitecustomize.py'), importGuard(relocation.moves));
  },

  folderVariables({ root, cwd, sideDir, env }): Variables {
    const guard = join(sideDir, 'python');
    if (!hasFile(guard, 'sitecustomize.py')) return {};
    const venv = [env.UV_PROJECT_ENVIRONMENT ?? '', join(cwd, '.venv'), join(root, '.venv')]
      .filter(isAbsolute)
      .find(isVenv);
    const isCurrent = venv !== undefined && !originFiles(venv).map(textOf).some(isFrozenCopy);
    return {
      PYTHONPATH: [guard, env.PYTHONPATH].filter(Boolean).join(delimiter),
      // It would link each file to its cache, which the user's own venv shares.
      UV_LINK_MODE: 'copy',
      // A checkout has new file times, so `uv run` would build the project again, for which it may need the network.
      ...(isCurrent && { UV_NO_SYNC: '1' }),
    };
  },

  sandboxVariables: ({ cacheDir, canWrite }) => ({
    UV_CACHE_DIR: join(cacheDir, 'uv'),
    PIP_CACHE_DIR: join(cacheDir, 'pip'),
    ...(!canWrite && { UV_NO_SYNC: '1' }),
  }),

  commands(root) {
    if (!hasFile(root, 'pyproject.toml', 'setup.py', 'setup.cfg', 'requirements.txt', 'pytest.ini')) return undefined;
    const venv = ['.venv', 'venv'].find((name) => isVenv(join(root, name)));
    const isClosed = venv && !/site-packages = true/.test(textOf(join(root, venv, 'pyvenv.cfg')));
    const lacksPytest = isClosed && !sitePackages(join(root, venv)).some((folder) => hasFile(folder, 'pytest'));
    const runner = lacksPytest ? `unittest discover${hasFile(root, 'tests') ? ' -s tests' : ''}` : 'pytest';
    const interpreter = venv ? join(venv, BIN, 'python') : 'python3';
    return { verify: `${hasFile(root, 'uv.lock') ? 'uv run python' : interpreter} -m ${runner}` };
  },

  tests: {
    file: /(?:(?:^|\/)tests?\/.*|(?:^|\/)(?:test_[^/]*|tests?|conftest)|_test)\.py$/,
    declaration: /^\s*(?:(?:async\s+)?def\s+(test\w*)|class\s+(\w*Test\w*))/,
    assertion: /\bassert|\bpytest\.(?:raises|warns|fail)\b|\bself\.fail\b|\braise\b/,
    skip: /\bmark\.(?:skip|skipif|xfail)\b|\bpytest\.(?:skip|xfail|importorskip)\(|@(?:unittest\.)?(?:skip|expectedFailure)|[sS]kipTest\b/,
    silencer:
      /\b(?:collect_ignore|pytest_ignore_collect|pytest_collection_modifyitems|__test__\s*=\s*False)|\b_?exit\(0?\)/,
    config: {
      file: /(?:^|\/)(?:\.?pytest\.(?:ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini)$/,
      selection: /\b(?:addopts|testpaths|norecursedirs|python_(?:files|functions|classes))\b|--(?:deselect|ignore)\b/,
    },
  },
};

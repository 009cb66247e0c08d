import { basename, join } from 'node:path';
import { hasFile, rewriteScripts } from './files';
import type { Toolchain } from './toolchain';

/** Its modules are outside the project, and are only read. */
export const go: Toolchain = {
  homeFolders: ['go/pkg', 'sdk'],
  isInstalled: (path) =>
    /^go\.work(?:\.sum)?$/.test(basename(path)) || (basename(path) === 'vendor' && hasFile(path, 'modules.txt')),

  adopt(copy, relocation) {
    rewriteScripts([copy], (text) => relocation.text(text));
    return [];
  },

  sandboxVariables: ({ cacheDir }) => ({ GOCACHE: join(cacheDir, 'go') }),

  commands: (root) => (hasFile(root, 'go.mod') ? { verify: 'go test ./...' } : undefined),

  tests: {
    file: /_test\.go$/,
    declaration: /^func (?:\(.*?\) )?((?:Test|Fuzz|Example)\w*)\(|\bt\.Run\("(.*?)"/,
    assertion: /\b[tbf]\.(?:Error|Fatal|Fail)|\b(?:assert|require)\w*[.(]/,
    skip: /\b[tbf]\.Skip/,
    silencer: /^\/\/ ?(?:go:build|\+build) .*\b(?:ignore|never|skip)|\bos\.Exit\(0\)/,
  },
};

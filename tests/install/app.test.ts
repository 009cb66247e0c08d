import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stableNodePath } from '../../src/install/app';
import { newFolders } from '../support/setup';

test.skipIf(process.platform === 'win32').each(['node', 'node@22'])(
  "Homebrew's %s is registered by a path that outlives an upgrade",
  (formula) => {
    const { root, write } = newFolders();
    const keg = join(root, 'Cellar', formula, '22.1.0');
    const node = write(join(keg, 'bin/node'), '');
    expect(stableNodePath(node)).toBe(node);
    mkdirSync(join(root, 'opt'));
    symlinkSync(keg, join(root, 'opt', formula));
    expect(stableNodePath(node)).toBe(join(root, 'opt', formula, 'bin/node'));
  },
);

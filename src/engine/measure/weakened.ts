import { relative, sep } from 'node:path';
import { loadConfig } from '../../agents/config';
import { shorten } from '../../base/text';
import type { Omission, Span } from '../../board/evidence';
import type { Run, Task } from '../../board/run';
import { projectRoot } from '../../config/project';
import { createRedactor } from '../../config/secrets';
import { type Git, toBytePath } from '../../workspace/git';
import { findWeakenedChecks } from '../../workspace/weakened';
import { shownPath } from '../places';

const MAX_LISTED = 100;

/** How a task's work has weakened the tests, or what its own `verify` or the run's runs. */
export async function weakenedChecksOf(
  git: Git,
  run: Run,
  { spec }: Task,
  span: Span,
): Promise<Omission[] | undefined> {
  const { cwd, defaults, projectVerify } = run.spec;
  const commands = [...new Set([spec.verify, defaults.verify])].flatMap((text) => {
    const folder = text === projectVerify ? '' : relative(projectRoot(cwd), cwd).replaceAll(sep, '/');
    return text ? { text, cwd: folder } : [];
  });
  const found = (await findWeakenedChecks(git, span, commands)).slice(0, MAX_LISTED);
  if (found.length === 0) return undefined;
  // A reason quotes the file. Recovery measures too, and has no config at hand.
  const loaded = loadConfig();
  const redact = createRedactor('config' in loaded ? loaded.config : undefined);
  return found.map(({ path, why }) => ({ path: shownPath(run, toBytePath(path)), why: shorten(redact(why), 200) }));
}

import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { packageDir } from '../../base/package';
import { LANGUAGES } from '../../base/vocabulary';
import { stateDir } from '../../config/paths';
import { driverFault, folderBytes, pinnedBytes } from '../../runs/footprint';
import { listRuns } from '../../runs/listing';
import { allProjects, damageOf, type Project } from '../../runs/project';
import { type Check, fail, ok, warn } from './check';

const MOVE_AWAY = 'If it is damaged, move the file away. Your project is not in it.';

const MB = 1024 * 1024;
const ROOMY_BYTES = { state: 2048 * MB, git: 500 * MB };

export async function checkSizes(): Promise<Check> {
  const inState = folderBytes(stateDir());
  let inGit = 0;
  for (const { root } of allProjects()) inGit += await pinnedBytes(root);
  const [state, git] = [inState, inGit].map((bytes) => (bytes / MB).toFixed(1));
  const detail = `${state} MB in the state folder, and ${git} MB in your repositories' .git.`;
  const fix = `Run \`ccg-mcp prune --all\`, and delete the kept folders in ${join(stateDir(), 'worktrees')} that you have seen to. git frees its part at a later gc.`;
  return inState > ROOMY_BYTES.state || inGit > ROOMY_BYTES.git ? warn('size', detail, fix) : ok('size', detail);
}

export function checkStores(): Check[] {
  const missing = driverFault();
  if (missing) return [fail('store', missing, 'Run npm install without --omit=optional, and then ccg-mcp setup.')];
  const faults: Check[] = [];
  const projects = allProjects((error) => faults.push(fail('store', error.message, MOVE_AWAY)));
  const found = [...faults, ...projects.flatMap(checkProject)];
  return found.some(({ status }) => status === 'fail')
    ? found
    : [ok('store', `${projects.length} project(s), intact.`), ...found];
}

function checkProject(project: Project): Check[] {
  try {
    const fault = damageOf(project);
    if (fault) return [fail('store', `${project.db.file} is damaged: ${fault}`, MOVE_AWAY)];
    return listRuns(project, { status: 'interrupted', limit: 100 }).map(({ run, mode }) =>
      warn(
        'interrupted run',
        `${run} in ${project.root}`,
        `ccg-mcp act ${run} ${mode === 'direct' ? 'cancel' : 'resume'}`,
      ),
    );
  } catch (error) {
    return [fail('store', (error as Error).message, MOVE_AWAY)];
  }
}

/** Each language must have every template that any has. */
export function checkTemplates(): Check {
  const folders = LANGUAGES.map((lang) => join(packageDir(), 'prompts', lang));
  const names = new Set(
    folders.filter(existsSync).flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' })),
  );
  const missing = folders
    .flatMap((folder) => [folder, ...[...names].map((name) => join(folder, name))])
    .find((path) => !existsSync(path));
  return missing
    ? fail('templates', `${missing} is missing.`, 'Install ccg-mcp again.')
    : ok('templates', LANGUAGES.join(', '));
}

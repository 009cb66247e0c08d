import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { packageDir } from '../../base/package';
import { LANGUAGES } from '../../base/vocabulary';
import { listRuns } from '../../runs/listing';
import { allProjects, damageOf, type Project } from '../../runs/project';
import { type Check, fail, ok, warn } from './check';

const MOVE_AWAY = 'If it is damaged, move the file away. Your project is not in it.';

export function checkStores(): Check[] {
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

import { allProjects, existingProject, type Project } from '../runs/project';
import { folderOf } from '../runs/spec';

export const here = (): string => folderOf(process.cwd());

/** This folder's project, if it has a store, or every project. */
export function projects({ all }: { all?: boolean } = {}): Project[] {
  return all ? allProjects((error) => console.error(error.message)) : [existingProject(here()) ?? []].flat();
}

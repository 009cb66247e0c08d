import { readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import Driver from 'libsql';
import { projectDir } from '../../src/config/project';

/** Rewrites a world's store and git worktrees, which say that it is at `from`, to say that it is at `to`. */
export function moveWorld(world, from, to) {
  const projects = join(world.state, 'projects');
  const folder = join(projects, projectDir(join(to, 'project')).split('/').at(-1));
  renameSync(join(projects, readdirSync(projects)[0]), folder);
  const driver = new Driver(join(folder, 'board.db'));
  const [{ sql: trigger }] = driver.prepare("SELECT sql FROM sqlite_master WHERE name = 'events_are_final'").all();
  driver.exec(`DROP TRIGGER events_are_final;
    UPDATE events SET body = replace(body, '${from}', '${to}'); UPDATE project SET root = '${to}/project'; ${trigger}`);
  driver.close();
  const links = readdirSync(world.root, { recursive: true }).filter((path) =>
    /worktrees\/.*\/(gitdir|\.git)$/.test(path),
  );
  for (const link of links.map((path) => join(world.root, path))) world.write(link, world.read(link).replace(from, to));
}

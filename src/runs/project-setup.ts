// What `init` and `trust` do.

import { writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { FailureError, isFailure, orThrow } from '../base/failure';
import type { VerifyResult } from '../board/evidence';
import { readConfigText } from '../config/load';
import { projectRoot } from '../config/project';
import { loadProjectSettings, parseProjectFile, projectFile, trustProjectFile } from '../config/project-file';
import { createRedactor } from '../config/secrets';
import type { CommandScope } from '../engine/command';
import { worktreesDir } from '../engine/places';
import { inFreshFolder, setupOf } from '../engine/prepare';
import { runVerify } from '../engine/verify-command';
import { workspaceAdvice } from '../workflows/failed-verify';
import { wholeSnapshot } from '../workspace/git-snapshot';
import { listLacking } from '../workspace/isolated/equip';
import { findNeighbours } from '../workspace/isolated/neighbours';
import { findRepo, headOf } from '../workspace/repo';
import { TOOLCHAINS } from '../workspace/toolchains';
import { commitTree } from '../workspace/trees';
import { configForLead } from './lead';
import { newRunId } from './project';
import { folderOf } from './spec';

export interface ProjectFileState {
  root: string;
  file: string;
  /** Absent where there is no file. */
  text?: string;
  /** What is in force is what the file says. */
  isTrusted: boolean;
}

export interface Proof {
  result: VerifyResult;
  advice?: string;
}

/** It is read once, so that what the user is shown is what they trust. A worker is turned away here. */
export function inspectProjectFile(cd: string): ProjectFileState {
  const { config } = configForLead();
  const root = projectRoot(folderOf(cd));
  const read = readConfigText(projectFile(root));
  if ('error' in read) throw new FailureError({ kind: 'config_error', message: read.error });
  const settings = loadProjectSettings(root, config);
  return { root, file: projectFile(root), text: read.text, isTrusted: !isFailure(settings) && settings.isCurrent };
}

/** Throws unless the text is a valid file, and returns its warnings. */
export function checkProjectFile({ root, text = '' }: ProjectFileState): string[] {
  const parsed = parseProjectFile(root, text);
  if ('error' in parsed) throw new FailureError({ kind: 'config_error', message: parsed.error });
  return parsed.warnings;
}

export const trust = ({ root, text }: ProjectFileState): void => trustProjectFile(root, text);

export function proposeCommands(root: string): { verify: string; build?: string } {
  const found = TOOLCHAINS.flatMap((toolchain) => toolchain.commands(root) ?? []);
  if (found.length === 0) {
    throw new FailureError(
      `No tests of npm, pnpm, Python, Go or Cargo were found in ${root}. Write verify = "COMMAND" in .ccg.toml, and run: ccg-mcp trust`,
    );
  }
  return { verify: found.map(({ verify }) => verify).join(' && '), build: found.find(({ build }) => build)?.build };
}

export function writeAndTrust(root: string, commands: { verify: string; setup?: string }): void {
  const text = `# For ccg-mcp. After an edit, run: ccg-mcp trust\n${stringify(commands).trim()}\n`;
  writeFileSync(projectFile(root), text);
  trustProjectFile(root, text);
}

/** Runs the trusted `verify` as a parallel run would: in a fresh workspace. `setup` is tried in place of the file's. */
export async function prove(
  root: string,
  hooks: Pick<CommandScope, 'signal' | 'warn'>,
  setup?: string,
): Promise<Proof> {
  const { config } = configForLead();
  const settings = orThrow(loadProjectSettings(root, config));
  const { verify } = settings;
  if (!verify) throw new FailureError('.ccg.toml has no verify to try. Add verify = "COMMAND", and run: ccg-mcp trust');
  const project = { ...settings, setup: setup ?? settings.setup };
  const scope: CommandScope = { ...hooks, config, project, redact: createRedactor(config), onActivity: () => {} };
  const repo = await findRepo(root);
  if ('reason' in repo) {
    scope.warn([`There can be no workspace, since ${repo.reason}, so verify runs in place.`]);
    return { result: await runVerify(scope, verify, { cwd: root }) };
  }

  const { tree } = await wholeSnapshot(repo);
  const commit = await commitTree(repo.git, tree, 'A trial of .ccg.toml', await headOf(repo));
  const { neighbours, warnings } = await findNeighbours(repo, tree, { commands: [verify, setupOf(scope)], cwd: root });
  scope.warn(warnings);
  const parent = worktreesDir(newRunId());
  return inFreshFolder(scope, { repo, commit, neighbours, slot: join(parent, 'trial') }, async (folder) => {
    const result = await runVerify(scope, verify, { cwd: folder.path, folder });
    return { result, advice: result.passed ? undefined : workspaceAdvice(await listLacking(folder)) };
  }).finally(() => rm(parent, { recursive: true, force: true }));
}

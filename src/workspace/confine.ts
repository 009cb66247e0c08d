// Runs a user's command in a sandbox, through our `sandbox` program.
import { existsSync, mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { FailureError } from '../base/failure';
import { packageDir } from '../base/package';
import { holds } from '../config/paths';
import { shellExports, shellWord } from '../process/shell-text';
import { type CommandContext, type CommandRun, runShellCommand } from './shell';
import type { Variables } from './toolchains/toolchain';

export interface Confinement {
  write: string[];
  /** Inside those, what stays as it is. */
  readOnly: string[];
  hidden: string[];
  domains: string[];
  sockets: boolean;
}

/** What the `sandbox` program is told, in a variable: another sandbox could rewrite a temp file. */
export interface SandboxJob {
  config: SandboxRuntimeConfig;
  script: string;
}

/** `variables` are set inside the sandbox alone. Throws where there is none: the command never runs unconfined instead. */
export async function runConfined(
  command: string,
  variables: Variables,
  confinement: Confinement,
  context: CommandContext,
): Promise<CommandRun> {
  if (process.platform === 'win32') throw cannotConfine('Windows has none');
  const scratch = realpathSync.native(mkdtempSync(join(tmpdir(), 'ccg-')));
  const [empty = '', temp = '', marks = ''] = ['empty', 'tmp', 'marks'].map((name) => join(scratch, name));
  try {
    for (const folder of [empty, temp, marks]) mkdirSync(folder);
    const startedMark = join(marks, 'started');
    const { NODE_OPTIONS = '', PATH = '', ...env } = context.env;
    const script = `${shellExports({ NODE_OPTIONS, PATH, ...variables })}: > ${shellWord(startedMark)}
cd ${shellWord(context.cwd)} && exec /bin/sh -c ${shellWord(command)}`;
    const job: SandboxJob = { config: runtimeConfig(confinement, [temp, marks]), script };

    // The program itself is unconfined, so it must load nothing that a worker can write.
    const safePath = PATH.split(delimiter).filter(
      (entry) => isAbsolute(entry) && !confinement.write.some((folder) => holds(folder, entry)),
    );
    const program = {
      file: process.execPath,
      args: [join(packageDir(), 'dist', 'sandbox.mjs')],
    };
    // Started in the project, the sandbox would put placeholder files there.
    const run = await runShellCommand(program, {
      ...context,
      cwd: empty,
      env: { ...env, PATH: safePath.join(delimiter), CLAUDE_CODE_TMPDIR: temp, CCG_SANDBOX_JOB: JSON.stringify(job) },
    });
    if (!existsSync(startedMark) && !context.signal.aborted) throw cannotConfine(run.output.slice(-300));
    return run;
  } finally {
    // A tool may have left read-only folders in it.
    await rm(scratch, { recursive: true, force: true }).catch(() => {});
  }
}

function runtimeConfig(
  { write, readOnly, hidden, domains, sockets }: Confinement,
  own: string[],
): SandboxRuntimeConfig {
  return {
    network: { allowedDomains: domains, deniedDomains: [], allowAllUnixSockets: sockets, allowLocalBinding: true },
    filesystem: { allowWrite: [...write, ...own], denyWrite: readOnly.filter(existsSync), denyRead: hidden },
  };
}

const cannotConfine = (why: string): FailureError =>
  new FailureError({
    kind: 'config_error',
    message: `The command was not run: [sandbox] verify = true asks for a sandbox, which cannot start here (${why}).`,
    suggestion:
      'On Linux or WSL2, install bubblewrap, socat and ripgrep, and allow user namespaces. Or the user turns that setting off.',
  });

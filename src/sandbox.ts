// A program of its own, since the library keeps one configuration for each process. It runs one job, as
// `workspace/confine.ts` wrote it, and exits with the script's code.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { SandboxManager } from '@anthropic-ai/sandbox-runtime';
import type { SandboxJob } from './workspace/confine';

async function run({ config, script }: SandboxJob): Promise<number> {
  // A warning means that a part of the sandbox is missing.
  const { errors, warnings } = SandboxManager.checkDependencies();
  if (errors.length + warnings.length > 0) throw new Error([...errors, ...warnings].join('; '));
  await SandboxManager.initialize(config);
  try {
    const child = spawn(await SandboxManager.wrapWithSandbox(script), { shell: true, stdio: 'inherit' });
    const [code] = (await once(child, 'exit')) as [number | null];
    return code ?? 1;
  } finally {
    SandboxManager.cleanupAfterCommand();
    await SandboxManager.reset();
  }
}

const job = JSON.parse(process.env.CCG_SANDBOX_JOB ?? '') as SandboxJob;
delete process.env.CCG_SANDBOX_JOB;
run(job).then(
  (code) => process.exit(code),
  (error: Error) => {
    console.error(error.message);
    process.exit(1);
  },
);

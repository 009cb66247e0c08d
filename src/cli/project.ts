import type { Command } from 'commander';
import { FailureError } from '../base/failure';
import { terminalUi } from '../install/ui';
import {
  checkProjectFile,
  inspectProjectFile,
  type Proof,
  proposeCommands,
  prove,
  trust,
  writeAndTrust,
} from '../runs/project-setup';
import { describeVerify, indent, say } from './print';

const NO_TESTS = /^(?:Ran 0 tests|[#ℹ] tests 0$)/m;

interface Flags {
  yes?: boolean;
}

export function addProjectCommands(program: Command): void {
  const command = (name: string, description: string): Command =>
    program.command(name).description(description).option('-y, --yes', 'ask nothing');
  command('init', "write and trust this project's .ccg.toml, and try it in a fresh workspace").action(init);
  command('trust', "show this project's .ccg.toml, and put it in force").action(showAndTrust);
}

async function confirm(question: string, { yes }: Flags): Promise<void> {
  if (yes) return;
  if (!process.stdin.isTTY)
    throw new FailureError('This asks a question, so it needs a terminal. In a script, pass --yes.');
  if (!(await terminalUi.confirm(question, false))) throw new FailureError('Nothing was changed.');
}

/** A control or direction character could hide a part of a command from its reader. */
const visible = (text: string): string =>
  text.replaceAll('\r\n', '\n').replace(/[^\P{C}\n\t]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);

const warn = (texts: string[]): void => {
  for (const text of texts) say(`Warning: ${text}`);
};

async function showAndTrust(flags: Flags): Promise<void> {
  const state = inspectProjectFile(process.cwd());
  const { file, text, isTrusted } = state;
  if (text === undefined && isTrusted) throw new FailureError(`There is no ${file}. To make one, run: ccg-mcp init`);
  say(text === undefined ? `${file} is gone.` : `${file}:\n\n${indent(visible(text).trimEnd())}\n`);
  warn(checkProjectFile(state));
  if (isTrusted) return say('This content is trusted already.');
  await confirm(text === undefined ? 'End its settings?' : 'Its commands run as you. Trust it?', flags);
  trust(state);
  say(text === undefined ? 'Its settings no longer apply.' : 'Trusted.');
}

async function init(flags: Flags): Promise<void> {
  const { root, file, text, isTrusted } = inspectProjectFile(process.cwd());
  if (text !== undefined && !isTrusted) {
    throw new FailureError(
      `${file} exists, and is not trusted. Read it with ccg-mcp trust, or delete it; then run init again.`,
    );
  }
  const proposed = text === undefined ? proposeCommands(root) : undefined;
  if (proposed) {
    say(`verify: ${proposed.verify}${proposed.build ? `\nsetup, if verify needs it: ${proposed.build}` : ''}`);
    await confirm('Write and trust .ccg.toml, and run that?', flags);
    writeAndTrust(root, { verify: proposed.verify });
  }
  say(`${proposed ? 'Wrote and trusted' : 'Kept'} ${file}. Running verify in a fresh workspace…`);

  const stop = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM'] as const) process.once(name, () => stop.abort());
  const hooks = { signal: stop.signal, warn };
  let proof: Proof = await prove(root, hooks);
  if (!proof.result.passed && proposed?.build && !stop.signal.aborted) {
    say(`It failed. Trying it after ${proposed.build}…`);
    proof = await prove(root, hooks, proposed.build);
    if (proof.result.passed) writeAndTrust(root, { verify: proposed.verify, setup: proposed.build });
  }
  say([describeVerify(proof.result), proof.advice].filter(Boolean).join('\n'));
  const isEmpty = NO_TESTS.test(proof.result.output ?? '');
  if (isEmpty) say('It ran no tests, so it proves nothing. Mend verify in .ccg.toml, and run: ccg-mcp trust');
  if (!proof.result.passed || isEmpty) process.exitCode = 1;
}

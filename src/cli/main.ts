import { Command } from 'commander';
import { version } from '../../package.json';
import { UserError } from '../config/user-error';
import { addInstallCommands } from './install';

const program = new Command('ccg-mcp')
  .description('Lets Claude Code lead a team of coding agents. Without a command, it serves MCP on stdio.')
  .version(version);
addInstallCommands(program);

// `ccg-mcp history | head` closes our output early.
process.stdout.on('error', () => process.exit());
program.parseAsync().catch((error: unknown) => {
  const isExpected = error instanceof UserError || (error as NodeJS.ErrnoException).code !== undefined;
  console.error(isExpected ? (error as Error).message : error);
  process.exitCode = 1;
});

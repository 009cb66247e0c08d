import { type Command, InvalidArgumentError } from 'commander';
import { here } from './projects';

export function addDashboardCommand(program: Command): void {
  program
    .command('dashboard')
    .description('serve a live page of the runs, and print its URL')
    .option('--port <port>', 'the port on 127.0.0.1 (default: any free one)', parsePort)
    .action(async ({ port = 0 }: { port?: number }) => {
      const { serveDashboard } = await import('../dashboard/server');
      console.log(await serveDashboard(here(), port));
      console.error('Open that address, and keep it private: it can approve changes. Ctrl-C stops the dashboard.');
    });
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Give a number from 0 to 65535.');
  return Number(text);
}

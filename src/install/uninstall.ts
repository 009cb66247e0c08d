import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { backupDir, stateDir } from '../config/paths';
import { appDir } from './app';
import { revertEntry } from './files/change';
import { removeEmptyFolders } from './files/disk';
import { ledgerFile, readLedger, saveLedger } from './files/ledger';
import { report, type Ui } from './ui';

/** By name, because CCG_HOME may point at a folder that holds other things too. */
const PURGED = ['config.toml', 'claude', 'runs', 'projects', 'sessions', 'tmp'];

/** Takes out what setup put in, for every host. Returns whether all of it could be. */
export function uninstall({ purge, dryRun }: { purge: boolean; dryRun: boolean }, ui: Ui): boolean {
  const ledger = readLedger();
  for (const [path, entry] of Object.entries(ledger.files)) {
    const outcome = revertEntry(path, entry, dryRun);
    report(ui, outcome, dryRun);
    if (outcome.status !== 'left alone') delete ledger.files[path];
  }
  const isComplete = Object.keys(ledger.files).length === 0;
  const doomed = isComplete
    ? [appDir(), ledgerFile(), ...(purge ? PURGED : []).map((name) => join(stateDir(), name))]
    : [];
  for (const path of doomed.filter(existsSync)) {
    if (!dryRun) rmSync(path, { recursive: true });
    report(ui, { label: 'Undo', path, status: 'removed' }, dryRun);
  }
  if (dryRun) return true;

  removeEmptyFolders([...ledger.folders, backupDir(), stateDir()]);
  if (!isComplete) saveLedger(ledger);
  else if (!existsSync(stateDir())) ui.ok('Nothing of ccg-mcp is left.');
  else if (purge) ui.ok(`Backups of your own files, and any unlanded work, are kept in ${stateDir()}.`);
  else ui.ok(`Your config and history are kept in ${stateDir()}. --purge removes them.`);
  return isComplete;
}

// What our hidden commands do. Nobody reads their stderr, so a fault goes to a file of the run's.

import * as z from 'zod';
import { describeStack } from '../base/stack';
import { StoredJournal, Superseded } from '../engine/journal';
import { recover, stopOrphans } from '../engine/recovery';
import { Supervisor } from '../engine/supervisor';
import { tidy } from '../engine/tidy';
import { hurryStops } from '../process/tree';
import { processSchema } from '../store/owners';
import { pulse } from '../store/pulse';
import { saveRunFile } from '../store/run-files';
import { existingProject, loadRun, openProject } from './project';

const GUARDIAN_GRACE_MS = 200;

/** Takes a run as far as it can go without the lead. */
export async function superviseRun(root: string, runId: string, epoch: number): Promise<void> {
  await reportingFaults(runId, async () => {
    const project = openProject(root);
    const journal = new StoredJournal(project, runId, epoch);
    const supervisor = new Supervisor(journal);
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => supervisor.stop());
    await recover(journal, project.owners);
    await supervisor.supervise();
    if (!loadRun(project, runId).closed) return;
    await tidy(journal);
    journal.release();
  });
}

/** What a guardian does when a run's owner has died. It claims nothing, so the run shows as interrupted throughout. */
export async function recoverRun(root: string, runId: string, epoch: number, processes: string): Promise<void> {
  await reportingFaults(runId, async () => {
    hurryStops(GUARDIAN_GRACE_MS);
    // First, since the store may be what failed.
    await stopOrphans(z.array(processSchema).parse(JSON.parse(processes)));
    pulse(runId);
    const project = existingProject(root);
    if (project) await recover(new StoredJournal(project, runId, epoch), project.owners, true);
  });
}

async function reportingFaults(runId: string, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Superseded)) saveRunFile(runId, 'supervisor-error.txt', describeStack(error));
  }
}

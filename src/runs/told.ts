// What the last reply about a run showed, and to which host, so that a lead is woken only for news.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { identify, isRunning } from '../process/identity';
import { runDir, saveRunFile } from '../store/run-files';

const FILE = 'told.json';
const toldSchema = z.object({ host: z.string(), revision: z.number(), status: z.string() });

export function recordReply({ run, revision, status }: { run: string; revision: number; status: string }): void {
  saveRunFile(run, FILE, JSON.stringify({ host: identify(process.ppid), revision, status }));
}

export function isNewsTo(hostPid: number, runId: string, status: string, sinceSeq: number): boolean {
  try {
    const told = toldSchema.parse(JSON.parse(readFileSync(join(runDir(runId), FILE), 'utf8')));
    const isAnothers = told.host !== identify(hostPid) && isRunning(told.host);
    return !isAnothers && (told.status !== status || told.revision < sinceSeq);
  } catch {
    return true; // No lead has heard of it, as when it was started from a terminal.
  }
}

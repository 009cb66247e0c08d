import type { TurnContext } from '../agents/request';
import { bootId } from '../process/identity';
import type { Owners } from '../store/owners';

const ACTIVITY_GAP_MS = 250;

/**
 * Keeps the store told what a step is doing, and which process does it. `write` decides what a failure to write
 * means, because these are called from inside a turn, where throwing would leave a process behind.
 */
export function recordLive(runId: string, task: string, write: (work: (owners: Owners) => void) => void) {
  let activity = '';
  let timer: NodeJS.Timeout | undefined;
  const hooks: Required<Pick<TurnContext, 'onActivity' | 'onSpawn'>> = {
    onActivity(text) {
      if (text === activity) return;
      activity = text;
      timer ??= setTimeout(() => {
        timer = undefined;
        write((owners) => owners.setActivity(runId, task, activity));
      }, ACTIVITY_GAP_MS);
    },
    onSpawn: (root, stopSignal) =>
      write((owners) => owners.setProcess(runId, task, { ...root, stopSignal, boot: bootId() })),
  };
  return { hooks, stop: (): void => clearTimeout(timer) };
}

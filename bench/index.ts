// Prints one table of ratios. `npm run bench -- NAME…` runs only those groups.
import { cpus } from 'node:os';
import { createWorld } from '../tests/support/world';
import { agentRows, geminiRoundRows } from './agents';
import { dependencyRows } from './dependencies';
import { directRows } from './direct';
import { leadRows } from './lead';
import { largeTreeRows, parallelRows } from './parallel';
import { peerRows } from './peer';
import { snapshotRows } from './snapshot';
import { storeRows } from './store';

const GROUPS = {
  direct: directRows,
  agents: agentRows,
  gemini: geminiRoundRows,
  snapshot: snapshotRows,
  dependencies: dependencyRows,
  parallel: parallelRows,
  large: largeTreeRows,
  store: storeRows,
  peer: peerRows,
  lead: leadRows,
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(GROUPS);
console.log(`Node ${process.version}, ${cpus().length} cores (${cpus()[0]?.model}); real CLIs, scripted models.\n`);
console.log('| Measure | Ratio | Target | Measured |\n|---|---|---|---|');
for (const group of chosen) {
  const world = await createWorld();
  try {
    for await (const { name, ours, base, target, unit = 'ms' } of GROUPS[group](world)) {
      const ratio = ours / base;
      const values = [ours, base]
        .map((value) => Number(value.toFixed(value < 20 ? 1 : 0)).toLocaleString('en'))
        .join(' / ');
      const aim = target ? `${target}x${ratio > target ? ' MISSED' : ''}` : '';
      console.log(`| ${name} | ${ratio.toFixed(2)}x | ${aim} | ${values} ${unit} |`);
      if (ratio > target) process.exitCode = 1;
    }
  } finally {
    await world.close();
  }
}

// Prints one table of ratios. `npm run bench -- NAME…` runs only those groups.
import { cpus } from 'node:os';
import { createWorld } from '../tests/support/world';
import { directRows } from './direct';

const GROUPS = { direct: directRows };

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(GROUPS);
console.log(`Node ${process.version}, ${cpus().length} cores (${cpus()[0]?.model}); real CLIs, scripted models.\n`);
console.log('| Measure | Ratio | Target | Medians (ms) |\n|---|---|---|---|');
for (const group of chosen) {
  const world = await createWorld();
  try {
    for await (const { name, oursMs, baseMs, target } of GROUPS[group](world)) {
      const ratio = oursMs / baseMs;
      const medians = [oursMs, baseMs].map((ms) => ms.toFixed(ms < 20 ? 1 : 0)).join(' / ');
      console.log(`| ${name} | ${ratio.toFixed(2)}x | ${target}x${ratio > target ? ' MISSED' : ''} | ${medians} |`);
      if (ratio > target) process.exitCode = 1;
    }
  } finally {
    await world.close();
  }
}

// V8's defaults suit a batch job, and not a server that idles beside an editor while other programs do the work.
import { setFlagsFromString } from 'node:v8';

const FLAGS = [
  // Garbage would otherwise grow with the machine's memory.
  '--semi-space-growth-factor=1',
  '--heap-growing-percent=20',
  '--optimize-for-size',
  '--gc-memory-reducer-start-delay-ms=1000',
  // The compilers' own code, once it has run, stays resident.
  '--no-opt',
  '--no-maglev',
  '--no-sparkplug',
];

// Not before the first call, because changing a flag makes V8 refuse every code cache from then on.
for (const flag of FLAGS) setFlagsFromString(flag);

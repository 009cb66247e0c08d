import { setFlagsFromString } from 'node:v8';

// V8 lets garbage grow with the machine's memory, which suits a batch job and not a server that idles beside an editor.
// These are set at the first call, because changing a flag makes V8 refuse every code cache from then on.
setFlagsFromString('--semi-space-growth-factor=1');
setFlagsFromString('--heap-growing-percent=20');
setFlagsFromString('--optimize-for-size');

import { cargo } from './cargo';
import { go } from './go';
import { node } from './node';
import { python } from './python';
import type { Toolchain } from './toolchain';

export const TOOLCHAINS: Toolchain[] = [node, python, go, cargo];

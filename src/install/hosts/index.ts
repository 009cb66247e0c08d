import type { HostName } from '../files/ledger';
import { claude } from './claude';
import type { Host } from './host';
import { opencode } from './opencode';

export const HOSTS: Record<HostName, Host> = { claude, opencode };

// What the engine knows of an agent, whatever program and protocol stand behind it.

import type { Failure } from '../base/failure';
import type { SandboxLevel } from '../base/vocabulary';
import type { Price } from '../config/schema';
import type { StopSignal, TreeRoot } from '../process/tree';
import type { Environment } from '../process/windows';
import type { AgentEvent } from './events';

export interface Agent {
  /** A tool's name, or a backend's. */
  name: string;
  /** Its shell stays inside the sandbox level. */
  confinesShell: boolean;
  /** The backends to try, in order, when this one's service is out of quota or down. */
  fallbacks: string[];
  /** How many turns its service takes at once, where the user has said. */
  maxConcurrent?: number;
  /** Refuses a turn that cannot work, without starting or spending anything. */
  check(options: SessionOptions, turn: Turn): Failure | undefined;
  /** The configured model, and its price. */
  pricing: { model?: string; price?: Price } | undefined;
  open(options: SessionOptions): Promise<Session | Failure>;
}

export interface SessionOptions {
  /** An existing folder, by its real path. */
  cwd: string;
  sandbox: SandboxLevel;
  /** False takes the shell away, where the agent cannot confine it. */
  shell: boolean;
  /** At `read-only` too it gets a shell, where it can confine one. */
  runsTests?: boolean;
  surroundings?: Surroundings;
  /** The session to continue, exactly as the agent named it. */
  sessionId?: string;
  model?: string;
  profile?: string;
  requireGit?: boolean;
  /** Whose the session is. Only then may its process stay warm: until `releaseWarm`, or for this long without a turn. */
  keeper?: { name: string; idleMs: number };
  /** The same, where the next turn may be a fix round. An agent that otherwise exits after each turn may stay for that. */
  roundsKeeper?: SessionOptions['keeper'];
  /** Gets each of the agent's own events as a line of JSON, redacted and without tool output. */
  onRecord?(json: string): void;
  /** A process has started, which somebody else may have to stop. */
  onSpawn?(root: TreeRoot, stopSignal: StopSignal): void;
}

/** What the agent's commands need, beyond their sandbox level. */
export interface Surroundings {
  /** The variables to change, given those that the agent has. They can name a worker's files, so a confined CLI gives them to its commands alone. */
  variables(env: Environment): Record<string, string>;
  /** Further folders that they may write. */
  write: string[];
  /** For a reader: all that it may read of the home folder, where the agent can keep to that. */
  read?: string[];
  domains: string[];
  sockets: boolean;
}

export const BARE_SURROUNDINGS: Surroundings = { variables: () => ({}), write: [], domains: [], sockets: false };

export interface Turn {
  prompt: string;
  images?: string[];
}

/** One conversation. It keeps no time and never retries: `runTurn` does both, for every transport. */
export interface Session {
  /** Settles when the agent has stopped working. An expected failure is in the outcome. */
  prompt(turn: Turn, onEvent: (event: AgentEvent) => void): Promise<Outcome>;
  /** Ends the prompt under way, if there is one. */
  cancel(): Promise<void>;
  close(): Promise<void>;
}

/** How a prompt ended. What was said and spent is in its events. */
export interface Outcome {
  failure?: Failure;
  /** The session that the agent announced still holds its history. */
  canResume: boolean;
  /** About how the agent had to be started. */
  warnings: string[];
  diagnostics: Diagnostics;
}

/** What a report of failure shows of the agent's process. */
export interface Diagnostics {
  exitCode?: number;
  lastLines: string[];
  rawLines: number;
  undecodedLines: number;
  oversizedLines: number;
}

export const noDiagnostics = (): Diagnostics => ({ lastLines: [], rawLines: 0, undecodedLines: 0, oversizedLines: 0 });

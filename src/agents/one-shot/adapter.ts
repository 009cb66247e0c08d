import type { Failure } from '../../base/failure';
import type { SandboxLevel } from '../../base/vocabulary';
import type { AgentSettings, Config } from '../../config/schema';
import type { Exit } from '../../process/start';
import type { StopSignal } from '../../process/tree';
import type { Command, Environment } from '../../process/windows';
import type { Agent, SessionOptions, Surroundings, Turn } from '../agent';
import type { AgentEvent } from '../events';

/** All that one process is told. */
export type Invocation = SessionOptions & Turn & { backend?: string };

/** Translates the output of one process. None of these may throw, whatever they are given. */
export interface OutputReader {
  event(json: unknown): AgentEvent[];
  /** Undefined for an ordinary line, which is then kept for error reports. */
  stderr(line: string): AgentEvent[] | undefined;
  /** The event as the transcript keeps it, without tool output. Undefined leaves it out. */
  record(json: unknown): unknown;
  /** Only the CLI's last event has it, which it still prints after a SIGINT. */
  readonly hasUnreportedUsage?: boolean;
  /** Explains a process that has ended, given the failure that its terminal event reported, if any. */
  explain(exit: Exit, stderr: string, reported: Failure | undefined): Failure | undefined;
}

export interface LaunchContext {
  config: Config;
  /** This agent's own table. */
  settings: AgentSettings;
  /** How to start the installed CLI. */
  program: Command;
  /** What the worker may inherit from us. */
  inherited: Environment;
  /** A private folder that lasts as long as the process. */
  scratchDir: string;
  /** The same, but for its commands to write in. */
  tempDir: string;
  surroundings: Surroundings;
}

export interface Launch extends Command {
  env: Environment;
  input: string;
  /** Files that must exist first, by absolute path. */
  files?: Record<string, string | { copyOf: string }>;
  folders?: string[];
  warnings?: string[];
}

export interface TurnFacts {
  isNewSession: boolean;
  completed: boolean;
  usedTool: boolean;
}

/** One CLI. An adapter only translates: it never spawns, waits or retries. */
export interface Adapter {
  /** The tool's name, and its table in the config. */
  name: string;
  /** What the lead is told of its tool, and that tool's defaults. */
  tool: { description: string; sandbox: SandboxLevel; maxRetries: number };
  cli: string;
  installCommand: string;
  loginCommand: string;
  /** Signs of a login that cost nothing to look for. */
  login?: { variable: string; statusArgs?: string[] };
  /** The workflow needs no such agent, so its absence is only a warning. */
  isOptional?: boolean;
  authAdvice: string;
  maxPromptChars: number;
  /** This vendor's variables, which the other agents do not get. */
  ownVariables?: RegExp;
  /** Its shell stays inside the sandbox level. */
  confinesShell: boolean;
  stopSignal: StopSignal;
  /** The configured model and its price, where they are not in the agent's own table. */
  pricing?(config: Config, backend: string | undefined): Agent['pricing'];
  maxConcurrent?(config: Config, backend: string | undefined): number | undefined;
  /** Refuses a request that cannot work, before anything is queued or spawned. */
  check?(request: Invocation, config: Config): Failure | undefined;
  launch(request: Invocation, context: LaunchContext): Launch | Failure;
  reader(request: Invocation): OutputReader;
  /** Whether the session that the CLI announced still holds its history. */
  canResume(facts: TurnFacts): boolean;
}

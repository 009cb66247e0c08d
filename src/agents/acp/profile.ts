import type { Failure } from '../../base/failure';
import type { Environment } from '../../process/windows';
import type { AgentEvent } from '../events';

export interface ProfileContext {
  cwd: string;
  env: Environment;
  /** A private folder, which the agent may read. */
  scratchDir: string;
  model?: string;
}

/** What a confined agent may do with its own folders. All paths are absolute. */
export interface OwnFolders {
  /** Sessions and logs, which last. */
  state: string[];
  /** Its settings, and code that it loads. What is there is read-only, and what it adds goes with the process. */
  settings: string[];
  /** Files among those that it must be able to refresh. */
  logins?: string[];
  /** Files among those that it replaces as it starts. It gets copies. */
  copied?: string[];
}

/** What we know of one agent, beyond the protocol. */
export interface Profile {
  name: string;
  /** How it is usually started. */
  command: [string, ...string[]];
  /** Recognises it in a command. */
  pattern: RegExp;
  /** It inherits these, although they may be keys. */
  ownVariables: RegExp;
  folders(env: Environment): OwnFolders;
  /** `takesModel` says that `args` name the model. Otherwise it is chosen in the session. */
  launch?(context: ProfileContext): {
    args?: string[];
    env?: Environment;
    files?: Record<string, string>;
    warnings?: string[];
    takesModel?: boolean;
  };
  stderr?(line: string): AgentEvent[] | undefined;
  /** What it means by a stop reason, where that is not what the protocol does. */
  endings?: Record<string, Failure>;
  /** The usage in a prompt's result is that of the whole process. */
  reportsRunningTotal?: boolean;
}

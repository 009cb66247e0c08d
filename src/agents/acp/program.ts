import type { Failure } from '../../base/failure';
import type { Config } from '../../config/schema';
import type { Launch } from '../one-shot/adapter';
import type { Profile } from './profile';
export interface ProcessFolders {
  scratchDir: string;
  tempDir: string;
}

export type AcpLaunch = Omit<Launch, 'input'> & {
  /** Goes before a new session's first prompt. */
  preamble: string;
  /** Our answer whenever it asks. */
  permission: 'allow_once' | 'reject_once';
  /** The model, where it is still to be chosen in the session. */
  sessionModel?: string;
};

/** A program that speaks the protocol, however it is set up and confined. */
export interface AcpProgram {
  name: string;
  config: Config;
  profile?: Profile;
  /** All that shapes its process besides the session's options. When this changes, a warm one is not used. */
  settings: unknown;
  plan(folders: ProcessFolders): AcpLaunch | Failure;
}

export const warmKeyOf = (agent: string, sessionId: string | undefined): string => JSON.stringify([agent, sessionId]);

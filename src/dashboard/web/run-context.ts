import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { RunDetail } from '../../runs/detail';
import type { Line } from './diff-model';
import type { Draft } from './drafts';

/** What every part of a run's page may need. */
interface RunContextValue {
  run: RunDetail;
  /** Of the run, in the API and in links. */
  path: string[];
  now: number;
  /** Opens the dialog for a decision. */
  decide(draft: Omit<Draft, 'revision'>): void;
  /** Absent where the run can take no comment. */
  commentOn?(task: string | undefined, file: string, line: Line): void;
}

export const RunContext = createContext<RunContextValue | undefined>(undefined);

export const useRunContext = (): RunContextValue => useContext(RunContext) as RunContextValue;

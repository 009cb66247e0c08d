import type { TurnContext, TurnResult } from '../../agents/request';
import type { BoardEvent, EventOf } from '../../board/events';
import type { Run, Task } from '../../board/run';
import type { ProjectSettings } from '../../config/project-file';
import type { DirectCall } from '../call';

/** What a step is given. `run` stays current: every commit folds into it. */
export interface StepContext extends TurnContext {
  run: Run;
  project: ProjectSettings;
  /** Present while a direct call waits for this run. */
  call?: DirectCall;
  /** For what must be known even if we are killed before the step ends. */
  commit(...events: BoardEvent[]): void;
  warn(texts: string[]): void;
  /** In place of the step's own, for each member of a panel, since they work at once. */
  hooksFor(member: string): AgentHooks;
}

export type AgentHooks = Required<Pick<TurnContext, 'onEvent' | 'onSpawn'>>;

/** How a step ended, and what else goes on the board with that, in one commit. */
export interface StepResult extends Omit<EventOf<'step_finished'>, 'type' | 'actor' | 'task'> {
  /** Measurements, which are kept even when the run was cancelled meanwhile. */
  facts?: BoardEvent[];
  /** A hand-off, a verdict or a closing. */
  writes?: BoardEvent[];
  /** The agent's turn in full, which a direct call's reply is made from. */
  turn?: TurnResult;
}

/** A step in which an agent took a turn. */
export type StepTurn = StepResult & Required<Pick<StepResult, 'turn' | 'facts'>>;

export type TaskStep = (context: StepContext, task: Task) => Promise<StepResult>;
export type RunStep = (context: StepContext) => Promise<StepResult>;

export const warningEvents = (texts: string[], task?: string): BoardEvent[] =>
  texts.map((text) => ({ type: 'warning', actor: 'system', task, text }));

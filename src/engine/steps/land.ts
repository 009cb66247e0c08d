import type { Span } from '../../board/evidence';
import type { Run } from '../../board/run';
import { applyToWorkingTree } from '../../workspace/apply';
import { gitSnapshot } from '../../workspace/git-snapshot';
import { type MeasureRequest, measured, measurementEvents } from '../measure';
import { usersRepo } from '../places';
import type { RunStep } from './context';
import { conflictFailure } from './merge';

const actor = 'system';

export const landingPlace = ({ id, spec, span }: Run): MeasureRequest => ({
  cwd: spec.cwd,
  refPrefix: `${id}/landing`,
  span,
});

/** A merge, so repeating it after a crash changes nothing twice. It is measured like a turn, which is what undo needs. */
export const land: RunStep = async (context) => {
  const { run } = context;
  const repo = await usersRepo(run);
  const { base = '', head = '' } = run.integration ?? {};
  let canUndo = false;
  function onBegun(span: Span): void {
    context.commit({ type: 'measured', actor, span });
    canUndo = true;
  }
  const [applied, measurement] = await measured({ ...landingPlace(run), onBegun }, async () =>
    canUndo
      ? applyToWorkingTree(repo.git, { current: (await gitSnapshot(repo)).tree, from: base, to: head })
      : undefined,
  );
  if (!applied) {
    const message = `Nothing landed, since it could not have been undone. ${measurement.warnings.join(' ')}`;
    return { failure: { kind: 'subprocess_error', message } };
  }
  const { conflicts } = applied;
  const facts = measurementEvents(measurement);
  if (conflicts.length > 0)
    return { facts, failure: conflictFailure(conflicts, "edits made meanwhile in the user's tree") };
  return { facts, writes: [{ type: 'closed', actor: 'lead', status: 'accepted' }] };
};

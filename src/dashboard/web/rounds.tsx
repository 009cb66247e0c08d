import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Handoff } from '../../board/answers';
import type { TaskDetail } from '../../runs/detail';
import type { RoundRecord, StepRecord } from '../../runs/rounds';
import { DiffView, Findings } from './diff';
import { Verify } from './evidence';
import { count, duration, moment, money } from './format';
import { Folded, Markdown } from './markdown';
import { Badge, Bullets, Problem, Tag, VERDICT_WORDS } from './parts';
import { inWords } from './phrases';
import { useRunContext } from './run-context';
import { apiUrl, useData } from './server';
import { Trail, type TrailRow, useTrail } from './trail';
import { t, type Word } from './words';

/** A task's attempts, the latest first. */
export function Rounds({ task }: { task: TaskDetail }): VNode {
  const { path, run } = useRunContext();
  const { data: rounds = [], error } = useData<RoundRecord[]>(
    apiUrl([...path, 'rounds'], { task: task.task_id }),
    task.lastSeq,
  );
  const trail = useTrail(path, task.task_id, task.step !== undefined, run.revision);
  return (
    <div class="attempts">
      <Problem text={error} />
      {rounds.toReversed().map((round) => (
        <Round key={round.number} task={task} round={round} trail={trail} age={rounds.length - round.number} />
      ))}
    </div>
  );
}

function outcomeOf({ steps, verify, review, handoff }: RoundRecord, isLive: boolean): Word {
  if (isLive) return 'running';
  if (steps.some(({ wasSteered }) => wasSteered)) return 'stopped';
  if (verify?.passed === false) return 'checkFailed';
  if (review) return VERDICT_WORDS[review.verdict];
  return handoff?.status ?? (steps.some(({ failure, toMs }) => failure || !toMs) ? 'failed' : 'finished');
}

interface RoundProps {
  task: TaskDetail;
  round: RoundRecord;
  trail: Map<number, TrailRow[]>;
  /** How many rounds have followed it. */
  age: number;
}

function Round(props: RoundProps): VNode {
  const { task, round, age } = props;
  // The one before the latest says why there was another.
  const [chosen, choose] = useState<boolean>();
  const isOpen = chosen ?? age <= 1;
  const isLive = age === 0 && task.step !== undefined;
  return (
    <details class="attempt" open={isOpen} onToggle={(event) => event.currentTarget.open !== isOpen && choose(!isOpen)}>
      <summary>
        <strong>{t('roundNumber', String(round.number))}</strong> <Badge word={outcomeOf(round, isLive)} />{' '}
        <span class="quiet">{moment(round.steps[0]?.fromMs ?? 0)}</span>
      </summary>
      {isOpen && <RoundBody {...props} />}
    </details>
  );
}

function RoundBody({ task, round, trail, age }: RoundProps): VNode {
  const { number, told, steps, answer, handoff, verify, review, span } = round;
  const findings = review?.findings ?? [];
  const hasDiff = span && span.before !== span.after;
  const viewsOf = (wanted: StepRecord[]): VNode[] =>
    wanted.map((step) => (
      <StepView key={step.seq} step={step} task={task} rows={trail.get(step.seq) ?? []} said={answer} />
    ));
  // A direct call's first step is its turn, even where that is a review.
  const turns = steps.filter(({ step }, at) => at === 0 || step === 'repair');
  const reviews = steps.filter(({ step }, at) => at > 0 && step === 'review');
  return (
    <div class="attempt-body">
      {told
        .filter(({ kind }) => kind === 'answer' || kind === 'revise')
        .map(({ text }, at) => (
          <div key={at} class="notice">
            <h4>{t('lead')}</h4>
            <Folded text={text} />
          </div>
        ))}
      {viewsOf(turns)}
      {answer && <Folded text={answer} />}
      {handoff && <HandoffView handoff={handoff} />}
      {verify && <Verify title="verify" command={task.spec.verify} result={verify} />}
      {viewsOf(reviews)}
      {age === 0 && task.panel && <Panel verdicts={task.panel} />}
      {review && (
        <div>
          <h3>
            {t('verdict')} <Badge word={VERDICT_WORDS[review.verdict]} />
          </h3>
          {!answer?.includes(review.summary) && <Markdown text={review.summary} />}
        </div>
      )}
      {hasDiff ? (
        <DiffView task={task.task_id} round={number} version={`${span.before} ${span.after}`} findings={findings} />
      ) : (
        <Findings findings={findings} />
      )}
    </div>
  );
}

function StepView({
  step,
  task,
  rows,
  said,
}: {
  step: StepRecord;
  task: TaskDetail;
  rows: TrailRow[];
  said?: string;
}): VNode {
  const { now } = useRunContext();
  const { fromMs, toMs, bills, failure } = step;
  const isLive = toMs === undefined && task.step !== undefined;
  const agents = new Set([...bills.map(({ agent }) => agent), ...(step.agent ? [step.agent] : [])]);
  const tokens = bills.reduce((sum, { usage }) => sum + usage.input_tokens + usage.output_tokens, 0);
  const costs = bills.flatMap(({ usage }) => usage.cost_usd ?? []);
  const facts = [
    [...agents].join(', '),
    (isLive || toMs) && duration((toMs ?? now) - fromMs),
    tokens > 0 && `${count(tokens)} ${t('tokens')}`,
    costs.length > 0 &&
      money(
        costs.reduce((sum, cost) => sum + cost),
        costs.length < bills.length,
      ),
  ];
  // The answer follows whole.
  const last = rows.at(-1);
  const shown = last?.kind === 'message' && said?.startsWith(last.text.slice(0, 100)) ? rows.slice(0, -1) : rows;
  return (
    <div>
      <h3>
        {t(step.step)} <span class="quiet">{facts.filter(Boolean).join(' · ')}</span>
      </h3>
      <Trail rows={shown} fromMs={fromMs} isLive={isLive} />
      {failure && (
        <p class="notice bad prose">
          <Tag tone="bad">{inWords(failure.reason ?? failure.kind)}</Tag> {inWords(failure.message)}
        </p>
      )}
    </div>
  );
}

const Panel = ({ verdicts }: { verdicts: NonNullable<TaskDetail['panel']> }): VNode => (
  <p class="meta">
    {Object.entries(verdicts).map(([member, verdict]) => (
      <span key={member}>
        {member} <Badge word={VERDICT_WORDS[verdict]} />
      </span>
    ))}
  </p>
);

const HandoffView = ({ handoff }: { handoff: Handoff }): VNode => (
  <div class="side-by-side">
    <Bullets title="completed" items={handoff.completed} />
    <Bullets title="pending" items={handoff.pending} />
    <Bullets title="decisions" items={handoff.decisions} />
    <Bullets title="question" items={handoff.question ? [handoff.question] : []} />
  </div>
);

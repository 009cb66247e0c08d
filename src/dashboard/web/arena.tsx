import type { VNode } from 'preact';
import type { Position } from '../../board/answers';
import type { RunDetail, TaskDetail } from '../../runs/detail';
import { Badge, Bullets, Section } from './parts';
import { t } from './words';

export function Arena({
  arena: { rounds, report },
  tasks,
}: {
  arena: NonNullable<RunDetail['arena']>;
  tasks: TaskDetail[];
}): VNode {
  const roles = tasks.filter(({ spec }) => spec.kind === 'debate').map(({ spec }) => spec);
  return (
    <>
      {report && (
        <Section title={t('report')} aside={<Badge word={report.consensus ? 'consensus' : 'noConsensus'} />}>
          <div class="panel">
            <p class="prose">{report.summary}</p>
            <div class="side-by-side">
              <Bullets title="minority" items={report.minority} />
              <Bullets
                title="objections"
                items={report.open_objections.map(({ role, claim, evidence }) => `${role}: ${claim} (${evidence})`)}
              />
              <Bullets title="concerns" items={report.concerns.map(({ role, claim }) => `${role}: ${claim}`)} />
              <Bullets title="silent" items={report.failed} />
            </div>
          </div>
        </Section>
      )}
      {rounds.length > 0 && (
        <Section title={t('arena')}>
          <div class="panel scroll">
            <table class="rounds">
              <tr>
                <td />
                {rounds.map((_round, at) => (
                  <th key={at} scope="col">{`${t('round')} ${at + 1}`}</th>
                ))}
              </tr>
              {roles.map(({ id, agent }) => (
                <tr key={id}>
                  <th scope="row">
                    {id}
                    <div class="quiet">{agent}</div>
                  </th>
                  {rounds.map((round, at) => (
                    <Stance key={at} position={Object.hasOwn(round, id) ? round[id] : undefined} />
                  ))}
                </tr>
              ))}
            </table>
          </div>
        </Section>
      )}
    </>
  );
}

const Stance = ({ position }: { position: Position | undefined }): VNode => (
  <td>
    <Badge word={position ? (position.agrees ? 'agrees' : 'differs') : 'silent'} />
    <p class="prose">{position?.position}</p>
    {position?.objections.map(({ claim, evidence }) => (
      <p key={claim} class="finding">
        {claim} <span class="quiet">{evidence}</span>
      </p>
    ))}
  </td>
);

import { isoTime } from '../base/causes';
import type { Actor, BoardEvent, LoggedEvent, Plan } from './events';
import type { Run } from './run';

/** One line of the message log. */
export interface Entry {
  at: string;
  from: Actor;
  task?: string;
  type: string;
  text: string;
}

const labelled = (parts: Record<string, string[] | string | undefined>): string =>
  Object.entries(parts)
    .flatMap(([label, value]) => (value?.length ? `${label}: ${[value].flat().join('; ')}` : []))
    .join('\n');

const describePlan = ({ text, tasks, disagreements }: Plan): string =>
  [text, ...tasks.map(({ id, goal }) => `${id}: ${goal}`), labelled({ disagreements })].filter(Boolean).join('\n');

/** An event as a message, or undefined for bookkeeping. `run` is asked for only where it decides what may be shown. */
export function toEntry({ atMs, event }: LoggedEvent, run: () => Run): Entry | undefined {
  const said = describe(event, run);
  if (!said) return undefined;
  const [type, text, from = event.actor] = said;
  return { at: isoTime(atMs), from, task: event.task, type, text };
}

function describe(event: BoardEvent, run: () => Run): [type: string, text: string, from?: Actor] | undefined {
  // The planner's plan stays out of sight until the lead has sent its own.
  const isSecret = (): boolean => run().tasks.get(event.task ?? '')?.spec.kind === 'plan' && !run().leadPlan;
  switch (event.type) {
    case 'run_started':
      return ['goal', event.spec.goal];
    case 'message':
      return event.kind === 'findings' || event.kind === 'verify_failed' ? undefined : [event.kind, event.text];
    case 'step_finished':
      return event.answer && run().tasks.get(event.task ?? '')?.spec.kind === 'work'
        ? ['reply', event.answer, 'worker']
        : undefined;
    case 'handoff': {
      const { status, ...parts } = event.handoff;
      return ['handoff', `${status}\n${labelled(parts)}`.trim()];
    }
    case 'output': {
      const { position, summary, plan } = event.output;
      if (plan) return isSecret() ? undefined : ['plan', describePlan(plan)];
      if (summary) return ['summary', `${summary.summary}\n${labelled({ minority: summary.minority })}`.trim()];
      return [
        'position',
        `${position?.position}\n${labelled({ objections: position?.objections.map(({ claim }) => claim) })}`.trim(),
      ];
    }
    case 'lead_planned':
      return ['plan', describePlan(event.plan)];
    case 'verdict':
      return [
        'verdict',
        [
          `${event.verdict}: ${event.summary}`,
          ...event.findings.map(({ file = '', issue }) => `${file} ${issue}`.trim()),
        ].join('\n'),
      ];
    case 'verified':
      return [
        'verify',
        event.result.passed ? 'passed' : `exit code ${event.result.exit_code}\n${event.result.output ?? ''}`.trim(),
      ];
    case 'moved':
      return event.block && !isSecret()
        ? ['blocked', `${event.block.cause}: ${event.block.text}`, 'system']
        : undefined;
    case 'committed':
      return ['committed', event.id];
    case 'retried':
      return ['retried', event.isFresh ? 'in a new session' : ''];
    case 'escalated':
      return ['escalated', event.agent];
    case 'closed':
      return [event.status, event.reason ?? ''];
    case 'undone':
      return ['undone', event.keptAt];
    case 'approved':
      return ['approved', event.force ? 'with force' : ''];
    case 'waived':
    case 'renewed':
      return [event.type, ''];
    default:
      return undefined;
  }
}

import type { Agent } from '../agents/agent';
import { askAgent } from '../agents/fallback';
import { preflight } from '../agents/preflight';
import { backendAgent } from '../agents/registry';
import { refusedTurn, type TurnContext, type TurnRequest, type TurnResult } from '../agents/request';
import { addUsage } from '../agents/usage';
import { abortFailure, type Failure, isFailure } from '../base/failure';
import type { Language } from '../base/vocabulary';
import { describeVerify, type VerifyResult } from '../board/evidence';
import { outOfScope, type Scope } from '../board/scope';
import type { Config } from '../config/schema';
import { Gate } from './gate';
import { type Measurement, measured } from './measure';
import {
  inconclusive,
  isEmptyPatch,
  judgeReview,
  leftOutWarning,
  patchSince,
  type Review,
  reviewPrompt,
} from './review';
import { bullets, fenced, renderPrompt } from './templates';
import { checkVerify, runVerify } from './verify';

/** One checked piece of work: a turn, what it changed, its scope, and a check with its fix rounds. */
export interface Job {
  runId: string;
  agent: Agent;
  request: TurnRequest;
  lang: Language;
  verify?: string;
  maxFixRounds: number;
  scope?: Scope;
  /** `uncommitted`, or a git revision. */
  review?: string;
}

export interface JobResult extends TurnResult, Omit<Measurement, 'warnings'> {
  outOfScope?: string[];
  verify?: VerifyResult;
  review?: Review;
}

const gate = new Gate();

/** Refuses what cannot work, before anything is spawned or recorded. */
export function checkJob({ agent, request, verify }: Job, config: Config): Failure | undefined {
  return preflight(agent, request, config) ?? checkVerify(verify, config);
}

/** The snapshots are taken inside the job's turn at the gate, so they never see the call before it. */
export async function runJob(job: Job, context: TurnContext): Promise<JobResult> {
  const { config, signal } = context;
  const onWait = (): void => context.onActivity('Waiting for an earlier call');
  const turn = { key: job.request.sessionId, limit: config.limits.max_concurrent, signal, onWait };
  const result = await gate.run(turn, () => workAndVerify(job, context));
  return result ?? refusedTurn(abortFailure(signal));
}

async function workAndVerify(job: Job, context: TurnContext): Promise<JobResult> {
  const { request, verify: command, lang } = job;
  const canWrite = request.sandbox !== 'read-only';
  const scope = canWrite ? renderPrompt(lang, 'scope', { scope: bullets(job.scope) }) : '';
  let result = job.review
    ? await reviewTurn(job, job.review, context)
    : await workTurn(job, { ...request, prompt: scope ? `${request.prompt}\n\n${scope}` : request.prompt }, context);

  for (let rounds = 0; command && !result.failure; rounds++) {
    const verify = await runVerify(command, request.cwd, rounds, context);
    result = { ...result, verify };
    if (verify.passed) break;
    if (context.signal.aborted) return { ...result, failure: abortFailure(context.signal) };
    if (!canWrite || rounds >= job.maxFixRounds || result.outOfScope) break;
    const prompt = renderPrompt(lang, 'messages/verify_failed', { text: fenced(describeVerify(command, verify)) });
    const agent = result.fallback ? backendAgent(context.config, result.fallback) : job.agent;
    const model = result.fallback ? undefined : request.model;
    const fix = { ...request, prompt, model, sessionId: result.sessionId, images: undefined };
    result = {
      ...(await workTurn({ ...job, agent }, fix, context, result)),
      verify: { ...verify, rounds: rounds + 1 },
    };
  }
  return { ...result, failure: result.failure ?? judgeEvidence(result) };
}

async function workTurn(job: Job, request: TurnRequest, context: TurnContext, earlier?: JobResult): Promise<JobResult> {
  const ask = (): Promise<TurnResult> => askAgent(job.agent, request, context);
  if (request.sandbox === 'read-only') return ask();
  const [outcome, { span, changedFiles, warnings }] = await measured(
    { cwd: request.cwd, refPrefix: job.runId, span: earlier?.span },
    ask,
  );
  const strays = outOfScope(changedFiles?.map(({ path }) => path) ?? [], job.scope);
  if (job.scope && !changedFiles) warnings.push('write_scope was not checked.');
  return {
    ...outcome,
    span,
    changedFiles,
    outOfScope: strays.length > 0 ? strays : undefined,
    sessionId: outcome.sessionId ?? earlier?.sessionId,
    fallback: outcome.fallback ?? earlier?.fallback,
    usage: addUsage(earlier?.usage, outcome.usage),
    retries: outcome.retries + (earlier?.retries ?? 0),
    warnings: [...(earlier?.warnings ?? []), ...outcome.warnings, ...warnings],
  };
}

async function reviewTurn({ agent, request, lang }: Job, revision: string, context: TurnContext): Promise<JobResult> {
  const patch = await patchSince(revision, request.cwd);
  if (isFailure(patch)) return refusedTurn(patch);
  if (isEmptyPatch(patch)) {
    const answer = 'The diff is empty: there are no changes to review.';
    return { ...refusedTurn(undefined), answer, sessionId: request.sessionId, review: inconclusive(answer) };
  }
  const prompt = context.redact(reviewPrompt(lang, request.prompt, patch));
  const outcome = await askAgent(agent, { ...request, prompt }, context);
  const { review, prose } = judgeReview(outcome, patch.files.length > 0);
  const isDoubtful = review.verdict === 'inconclusive';
  const warnings = [
    ...outcome.warnings,
    ...leftOutWarning(patch),
    ...(isDoubtful && !outcome.failure ? [review.summary] : []),
  ];
  const summary = isDoubtful || prose.includes(review.summary) ? '' : review.summary;
  return { ...outcome, review, warnings, answer: [prose, summary].filter(Boolean).join('\n\n') || outcome.answer };
}

function judgeEvidence({ outOfScope: strays, verify }: JobResult): Failure | undefined {
  if (strays) {
    const suggestion = 'Nothing was deleted: accept the changes, have them reverted, or undo the run.';
    return {
      kind: 'scope_violation',
      message: `${strays.length} changed file(s) are outside write_scope.`,
      suggestion,
    };
  }
  if (verify?.passed !== false) return undefined;
  const message = `verify exited with ${verify.exit_code} after ${verify.rounds} fix round(s).`;
  return { kind: 'verify_failed', message, suggestion: 'The work is kept: read verify.output, and guide the session.' };
}

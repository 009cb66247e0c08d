import * as z from 'zod';
import { boundedList } from '../board/bounded';
import { word } from '../team/requests';
import type { callAgent } from './direct-call';
import { directInput, review } from './direct-input';
import { defineTool } from './tool';

/** Loaded on the first call, so that start-up does not pay for it. */
const call: typeof callAgent = async (...args) => (await import('./direct-call')).callAgent(...args);

export const coderTool = defineTool({
  name: 'coder',
  description:
    'Have a low-cost model write or change code. Give one goal, the files, and when it is done. It can run tests, but by default has no network and cannot write outside cd.',
  input: directInput({ sandbox: 'workspace-write', maxRetries: 0 }).extend({
    backend: word.optional().describe('A name from [backends]'),
  }),
  call: (args, context) =>
    call('coder', args, context, () => ({ sandbox: args.sandbox ?? 'workspace-write', backend: args.backend })),
});

export const codexTool = defineTool({
  name: 'codex',
  description: 'Have Codex review code or a design. With review, it gets the diff and returns a verdict and findings.',
  input: directInput({ sandbox: 'read-only', maxRetries: 1 }).extend({
    review,
    yolo: z.boolean().default(false).describe('No sandbox'),
    skip_git_repo_check: z.boolean().default(true),
    image: boundedList(word, 100).optional().describe('Paths'),
    profile: word.regex(/^[\w.-]*$/, "must be a profile's name, not a path").default(''),
  }),
  call: (args, context) =>
    call('codex', args, context, () => ({
      sandbox: args.yolo && args.sandbox !== 'read-only' ? 'danger-full-access' : (args.sandbox ?? 'read-only'),
      images: args.image,
      profile: args.profile,
      requireGit: !args.skip_git_repo_check,
    })),
});

export const geminiTool = defineTool({
  name: 'gemini',
  description:
    'Ask Gemini for a second opinion, a review or front-end work. It may edit: for advice, pass sandbox read-only.',
  input: directInput({ sandbox: 'workspace-write', maxRetries: 1 }).extend({
    review,
    yolo: z.boolean().default(true).describe('Allow an unconfined shell'),
  }),
  call: (args, context) =>
    call('gemini', args, context, ({ limits }) => ({
      sandbox: args.sandbox ?? 'workspace-write',
      shell: args.sandbox === 'danger-full-access' || (args.yolo && limits.max_sandbox === 'danger-full-access'),
    })),
});

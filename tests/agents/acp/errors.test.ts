import { expect, test } from 'vitest';
import { fromEnding } from '../../../src/agents/acp/errors';

test.each([
  ['end_turn', 'Error: Authentication failed with provider at http://localhost (HTTP 401).', 'auth_required'],
  [
    'end_turn',
    'Info: Retrying...Info: Retrying...Error: Failed to get response from the AI model; status 429',
    'rate_limited',
  ],
  ['end_turn', 'Error: 400 Prompt too long', 'upstream_error'],
  ['max_tokens', 'Half a sen', 'upstream_error'],
  ['refusal', 'No.', 'upstream_error'],
  ['cancelled', 'So far', 'subprocess_error'],
  ['end_turn', 'I fixed the "Error: 404" page.', undefined],
  ['end_turn', 'Error: 404 is what it prints.\n\nThe route is missing.', undefined],
])('%s with %j is %s', (stopReason, answer, kind) => {
  expect(fromEnding('agent', stopReason, answer)?.kind).toBe(kind);
});

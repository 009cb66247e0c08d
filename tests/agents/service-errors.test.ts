import { expect, test } from 'vitest';
import { leakedToolCall, withReport } from '../../src/agents/answer';
import { resetTimeIn } from '../../src/agents/reset-time';
import { apiFailure } from '../../src/agents/service-errors';
import { onlyReads } from '../../src/agents/tool-calls';
import { causeDetail } from '../../src/base/causes';

test.each([
  [429, '[1113][余额不足或无可用资源包,请充值。]', 'balance'],
  [429, '[1113][Insufficient balance or no resource package]', 'balance'],
  [429, '[1113][您的账户已欠费，请充值后重试]', 'balance'],
  [400, '[1301][系统检测到输入或生成内容可能包含不安全或敏感内容]', 'content_filter'],
  [400, '[1301][System detected potentially unsafe or sensitive content]', 'content_filter'],
  [429, '[1302][您的账户已达到速率限制]', 'rate'],
  [429, '[1302][Rate limit reached for requests]', 'rate'],
  [529, '[1305][该模型当前访问量过大]', 'overloaded'],
  [429, '[1308][已达到 5 小时的使用上限。您的限额将在 2026-08-25 07:41:44 重置。]', 'quota'],
  [429, '[1308][Usage limit reached for 5 hour. Your limit will reset at 2026-08-25 07:41:44]', 'quota'],
  [429, '[1309][套餐已到期]', 'balance'],
  [429, '[1309][Your GLM Coding Plan package has expired]', 'balance'],
  [429, '[1310][您已达到每周/每月使用上限，您的限额将在 2026-08-25 07:41:44 重置]', 'quota'],
  [429, '[1310][Weekly/Monthly Limit Exhausted. Your limit will reset at 2026-08-25 07:41:44]', 'quota'],
  [429, '[1311][当前订阅套餐暂未开放GLM-5权限]', 'model'],
  [429, '[1311][Your current subscription plan does not yet include access to GLM-5]', 'model'],
  [400, '[1261][Prompt 超长]', 'overflow'],
  [400, '[1261][Prompt too long]', 'overflow'],
  [400, "[1210][messages.content.type is invalid, allowed values: ['text']]", 'image'],
  [402, 'Insufficient Balance', 'balance'],
  [400, 'Content Exists Risk', 'content_filter'],
  [400, 'The `content[].thinking` in the thinking mode must be passed back', 'history'],
  [403, "You've reached your usage limit for this billing cycle", 'quota'],
  [429, 'The engine is currently overloaded', 'overloaded'],
  [400, 'Your request exceeded model token limit: 262144', 'overflow'],
  [429, 'usage limit exceeded, the window resets at 2026-05-15T15:00:00Z (2056)', 'quota'],
  [402, 'insufficient balance (1008)', 'balance'],
  [500, 'insufficient balance (1008)', 'balance'],
  [400, 'context window exceeds limit (2013)', 'overflow'],
  [429, 'hour allocated quota exceeded', 'quota'],
  [429, 'week allocated quota exceeded', 'quota'],
  [429, 'month allocated quota exceeded', 'quota'],
  [429, 'concurrency allocated quota exceeded', 'rate'],
  [429, 'usage allocated quota exceeded', 'rate'],
  [400, 'Access denied, please make sure your account is in good standing.', 'balance'],
  [400, 'Range of input length should be [1, 258048]', 'overflow'],
  [403, 'Key limit exceeded (total limit)', 'balance'],
  [403, 'This model is not available in your region', 'region'],
  [404, 'No endpoints found that support image input', 'image'],
  [403, '用户额度不足', 'balance'],
  [401, '该令牌额度已用尽', 'balance'],
  [503, '当前分组 default 下对于模型 glm-4.7 无可用渠道', 'model'],
  [undefined, 'You’ve hit your usage limit. Upgrade, or try again at 6:16 PM.', 'quota'],
  [undefined, 'Your workspace is out of credits', 'balance'],
  [403, 'Country, region, or territory not supported', 'region'],
  [429, 'You have exhausted your capacity on this model. Your quota will reset after 3h19m30s.', 'quota'],
  [400, 'User location is not supported', 'region'],
])('%s %s means %s', (status, message, cause) => {
  const failure = apiFailure(message, status);
  expect(failure).toMatchObject({ cause, transient: cause === 'rate' || cause === 'overloaded' });
  expect(causeDetail(failure).reason).toBe(/overflow|image|history/.test(cause) ? 'context' : cause);
});

test.each([401, 400])('a refused key is one under HTTP %i', (status) => {
  expect(apiFailure('The API Key appears to be invalid', status).kind).toBe('auth_required');
});

const NOW = new Date(2026, 11, 26, 12).getTime();

test.each([
  ['您的限额将在 2026-08-25 07:41:44 重置。', Date.UTC(2026, 7, 24, 23, 41, 44)],
  ['resets at 2026-05-15T15:00:00Z (2056)', Date.UTC(2026, 4, 15, 15)],
  ['try again at 6:16 PM.', new Date(2026, 11, 26, 18, 16).getTime()],
  ['try again at Dec 29th, 2026 7:49 PM.', new Date(2026, 11, 29, 19, 49).getTime()],
  ['Your quota will reset after 3h19m30s.', NOW + 11_970_000],
  ['Refused at 2026-08-25 07:41:44.', undefined],
])('the reset in "%s"', (message, atMs) => {
  expect(resetTimeIn(message, NOW)).toBe(atMs);
});

test.each([
  ['Now.<tool_call>Write<arg_key>file_path</arg_key><arg_value>a</arg_value></tool_call>', true],
  ['<tool_call>\n{"name": "Read"}\n</tool_call>', true],
  ['<｜DSML｜tool_calls>\n<｜DSML｜invoke name="Read">', true],
  ['<||DSML||tool_calls><||DSML||invoke name="Read">', true],
  ['The parser now skips a <tool_call> tag.', false],
  ['It handles:\n```\n<tool_call>Write<arg_key>a</arg_key></tool_call>\n```', false],
])('%j is a leaked call: %s', (answer, isLeak) => {
  expect(leakedToolCall('coder', answer) !== undefined).toBe(isLeak);
});

test('narration before a tool call is not taken for a report', () => {
  expect(withReport('Done.', 'Let me look at the files first.')).toBe('Done.');
});

test.each([
  ['cat a | head -3', true],
  ["/bin/bash -lc 'git diff && ls'", true],
  ['cat a > b', false],
  ['ls; rm a', false],
  ['sed -n 1p -i a', false],
  ['git diff --output=x', false],
])('%s only reads: %s', (command, isRead) => {
  expect(onlyReads(command)).toBe(isRead);
});

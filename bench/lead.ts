// The real Claude Code leads the same five-task job twice. Its model is scripted, like the agents'.
import { register, runLead, useTool } from '../tests/support/lead';
import { handoff, shell, verdict } from '../tests/support/scripts';
import { must, type Row } from './measure';

const NAMES = ['parser', 'cache', 'router', 'logger', 'config'];
/** These fail their check once, and these are rejected once in review. */
const FAIL_CHECK = ['parser', 'router', 'config'];
const FAIL_REVIEW = ['cache', 'router'];

const goalOf = (name: string): string =>
  `Write module-${name}.txt so that its check passes. Keep to the project's style, and change nothing else.`;
const checkOf = (name: string): string => `grep right module-${name}.txt`;

/** The agents act on the module that their conversation began with, whoever carries the messages. */
function scriptAgents(world): void {
  const nameIn = (body): string => /Write module-(\w+)/.exec(JSON.stringify(body))[1];
  const [turns, reviews] = [new Map(), new Map()];
  const countFor = (counts, name: string): number => counts.set(name, (counts.get(name) ?? 0) + 1).get(name);
  world.scripts.coder = ({ body, toolResults, lastUserText }) => {
    if (toolResults.length > 0)
      return { text: lastUserText.includes('json block') ? handoff() : 'I wrote the module.' };
    const name = nameIn(body.messages);
    const isWrong = countFor(turns, name) === 1 && FAIL_CHECK.includes(name);
    return shell('coder', `echo ${isWrong ? 'wrong' : 'right'} >> module-${name}.txt`);
  };
  world.scripts.codex = ({ body, lastUserText }) => {
    const name = nameIn(body.input);
    const rejects = countFor(reviews, name) === 1 && FAIL_REVIEW.includes(name);
    const issue = 'The empty case is not handled.';
    if (!lastUserText.includes('json block')) return { text: rejects ? `Revise: ${issue}` : 'Approved.' };
    return {
      text: rejects
        ? verdict('revise', [{ severity: 'high', file: `module-${name}.txt`, line: 1, issue }])
        : verdict('approve'),
    };
  };
}

/** Without `verify` or `review`, as with the Python version: the lead runs each check, and carries each message. */
function* withPlainCalls(cd: string) {
  for (const name of NAMES) {
    const sessions = {};
    function* ask(tool: string, PROMPT: string) {
      const reply = JSON.parse(yield useTool(tool, { PROMPT, cd, SESSION_ID: sessions[tool] }));
      sessions[tool] = reply.SESSION_ID;
      return reply.result;
    }
    for (let prompt = goalOf(name); prompt; ) {
      yield* ask('coder', prompt);
      const output = yield shell('coder', checkOf(name));
      const review = output.includes('right')
        ? yield* ask('codex', `Review the uncommitted work on: ${goalOf(name)}`)
        : `The check failed: ${output}`;
      prompt = review === 'Approved.' ? '' : review;
    }
  }
}

function* withTeamRun(cd: string) {
  const tasks = NAMES.map((name) => ({
    task_id: name,
    goal: goalOf(name),
    verify: checkOf(name),
    write_scope: [`module-${name}.txt`],
  }));
  const { run, revision } = JSON.parse(
    yield useTool('team_start', { cd, goal: 'Write five modules.', mode: 'parallel', tasks }),
  );
  yield useTool('team_act', { cd, run, action: 'approve', revision, brief: true });
}

async function leadJob(world, strategy) {
  world.git('clean', '-fdq');
  scriptAgents(world);
  const steps = strategy(world.project);
  const cost = { calls: 0, sent: 0, read: 0 };
  const script = ({ toolResults }) => {
    const result = toolResults.at(-1)?.text.split('\n\n<system-reminder>')[0].trim() ?? '';
    const { value, done } = steps.next(result);
    cost.read += Buffer.byteLength(result);
    if (done) return { text: 'Done.' };
    cost.calls++;
    cost.sent += Buffer.byteLength(JSON.stringify(value.tool.input));
    return value;
  };
  const { answer, requests } = await runLead(world, script, 'Bash');
  must(answer, () => answer === 'Done.' && NAMES.every((name) => world.read(`module-${name}.txt`).includes('right')));
  return { ...cost, context: requests.reduce((sum, { body }) => sum + Buffer.byteLength(JSON.stringify(body)), 0) };
}

export async function* leadRows(world): AsyncGenerator<Row> {
  world.commit();
  await register(world);
  const plain = await leadJob(world, withPlainCalls);
  const team = await leadJob(world, withTeamRun);
  const row = (name: string, key: string, unit: string): Row => ({ name, ours: team[key], base: plain[key], unit });
  yield { ...row("The lead's calls for five tasks as a team run, over plain calls", 'calls', 'calls'), target: 0.2 };
  yield row('The arguments that it writes', 'sent', 'bytes');
  yield { ...row('The results that it reads', 'read', 'bytes'), target: 0.6 };
  yield row("All its model's requests, which repeat the conversation", 'context', 'bytes');
}

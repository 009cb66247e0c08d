// Replies for the scripted models, in each CLI's own tools.

export function shell(agent, command) {
  const tools = {
    coder: { name: 'Bash', input: { command } },
    codex: { name: 'exec_command', input: { cmd: command, yield_time_ms: 30_000 } },
    gemini: { name: 'run_shell_command', input: { command } },
    opencode: { name: 'bash', input: { command } },
  };
  // Qwen Code has Gemini's tools.
  return { tool: tools[agent] ?? tools.gemini };
}

/** Creates a file with the CLI's file tool. `path` is absolute, and `content` ends with a newline. */
export function writeFile(agent, path, content) {
  const lines = content.replace(/\n$/, '').replace(/^/gm, '+');
  const tools = {
    coder: { name: 'Write', input: { file_path: path, content } },
    codex: { name: 'apply_patch', input: `*** Begin Patch\n*** Add File: ${path}\n${lines}\n*** End Patch` },
    gemini: { name: 'write_file', input: { file_path: path, content } },
  };
  return { tool: tools[agent] };
}

/** Gives the replies in order, and then repeats the last. A string is an answer. */
export function inOrder(...replies) {
  let next = 0;
  return async (request) => {
    const entry = replies[Math.min(next++, replies.length - 1)];
    const reply = typeof entry === 'function' ? await entry(request) : entry;
    return typeof reply === 'string' ? { text: reply } : reply;
  };
}

/** An answer that repeats what the last tool returned. */
export const echoToolResult = ({ toolResults }) => JSON.stringify(toolResults.at(-1));

/** An answer that ends with a fenced JSON block. */
export const endingWith = (value, prose = 'Here it is.') => `${prose}\n\n\`\`\`json\n${JSON.stringify(value)}\n\`\`\``;

export const verdict = (word, findings = []) => endingWith({ verdict: word, summary: `I ${word}.`, findings });

export const handoff = (status = 'done', rest = {}) =>
  endingWith({ status, completed: ['The work'], pending: [], decisions: [], files: [], ...rest });

/** A worker that runs the command that `commandFor` picks for its prompt, and then hands off as done. */
export function worker(agent, commandFor) {
  return async (request) => {
    if (request.toolResults.length > 0) return { text: handoff() };
    const command = await commandFor(request.lastUserText);
    return typeof command === 'string' ? shell(agent, command) : command;
  };
}

/** The goal of the task that a first prompt is about. */
export const goalIn = (prompt) => /Your task:\n(.*)/.exec(prompt)?.[1];

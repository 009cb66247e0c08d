// Stands in for Codex, which does not finish a turn under Wine. It obeys the last order in its prompt.
const { spawn } = require('node:child_process');
const { readFileSync, writeFileSync } = require('node:fs');

if (process.argv.includes('--version')) {
  console.log('codex-cli 0.177.3');
  process.exit(0);
}
const emit = (event) => console.log(JSON.stringify(event));
const prompt = readFileSync(0, 'utf8');
emit({ type: 'thread.started', thread_id: '11111111-2222-4333-8444-555555555555' });

if (/HANG|LEAVE/.test(prompt)) {
  // Detached, it does not end with this process.
  const child = spawn(process.execPath, ['-e', 'setTimeout(() => {}, 1e6)'], { detached: true, stdio: 'ignore' });
  writeFileSync('pids.json', JSON.stringify([process.pid, child.pid]));
  if (prompt.includes('LEAVE')) child.unref();
}
if (!prompt.includes('HANG')) {
  const [, file] = /WRITE "(.*?)"/.exec(prompt) ?? [];
  if (file) writeFileSync(file, 'written');
  const text = `${JSON.stringify(process.argv.slice(2))}\n\n\`\`\`json\n{"status": "done"}\n\`\`\``;
  emit({ type: 'item.completed', item: { type: 'agent_message', text } });
  emit({ type: 'turn.completed' });
}

/** Starts a line on stderr that describes one of the model's replies. */
export const REPLY_MARK = 'ccg-reply ';

/** A script that runs inside the CLI before it starts, for faults of gemini 0.72 that no flag or setting reaches. */
export function preloadScript(boundary: string, nodeOptions = ''): string {
  return `// It exits without flushing stdout, which loses the end of a long answer unless writes block.
process.stdout._handle?.setBlocking?.(true);

// It reads GEMINI.md in every folder that a tool touches, through a link to any file.
const { promises: files, realpathSync } = require('node:fs');
const { readFile } = files;
const isInside = (path) => path.startsWith(${JSON.stringify(boundary)} + require('node:path').sep);
files.readFile = async (path, options) => {
  if (typeof path === 'string' && /\\.md$/i.test(path) && isInside(path) && !isInside(realpathSync.native(path))) {
    throw new Error('It links out of the project.');
  }
  return readFile(path, options);
};
require('node:module').syncBuiltinESMExports();

// It takes an @name in the prompt for a file to attach, and rewrites the text. This is the pattern that finds them.
const findsNames = ([source]) => typeof source === 'string' && source.startsWith('(?<!\\\\\\\\)@');
globalThis.RegExp = new Proxy(RegExp, {
  construct: (real, args, wanted) => findsNames(args) ? /(?!)/g : Reflect.construct(real, args, wanted === RegExp ? real : wanted),
});

// It reports usage only at the end, and never why a reply stopped. Each reply is parsed here, whatever the login.
const { parse } = JSON;
let isUnfinished = false;
JSON.parse = (text, reviver) => {
  const value = parse(text, reviver);
  const { candidates, usageMetadata, modelVersion } = value?.response ?? value ?? {};
  // Over ACP, a reply that breaks off ends the turn as usual. So there it counts as cut until it has finished.
  const begins = process.argv.includes('--acp') && !isUnfinished && candidates?.[0]?.content?.parts?.[0]?.text;
  const finishReason = candidates?.[0]?.finishReason ?? (begins ? 'UNFINISHED' : undefined);
  if (finishReason) isUnfinished = finishReason === 'UNFINISHED';
  if ((finishReason || (usageMetadata && !candidates))) {
    const line = '\\n${REPLY_MARK}' + JSON.stringify({ finishReason, modelVersion, ...(!isUnfinished && { usageMetadata }) }) + '\\n';
    try { require('node:fs').writeSync(2, line); } catch {}
  }
  return value;
};

process.env.NODE_OPTIONS = ${JSON.stringify(nodeOptions)};
`;
}

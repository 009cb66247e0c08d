// Each CLI reads the project's rules under its own name alone. These are the rest, for us to send.
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { CONVENTION_FILES } from '../../base/vocabulary';
import { privatePaths } from '../../config/key-files';
import { holds } from '../../config/paths';
import { projectRoot } from '../../config/project';
import { escapingInstructions, foldersDownTo, linkBoundary } from './instructions';

const MAX_CONVENTION_BYTES = 256 * 1024;
const NAMES = [...CONVENTION_FILES, '.claude/CLAUDE.md'];
const IMPORT = /(?<=^|\s)@([^\s@]+\.(?:mdc?|txt))\b/g;
const HEADING = "The project's own rules, which apply to your work. Where they differ, a later file wins.";

/** What a CLI loads by itself: these files, and what they import from within `importsFrom`. */
export interface OwnConventions {
  files: string[];
  importsFrom?: string;
}

/** The rules from the project's root down to `cwd` that the CLI lacks. The same text is never sent twice. */
export function missingConventions(
  cwd: string,
  own: OwnConventions,
  moreNames: string[] = [],
): { text: string; warnings: string[] } {
  const [root, boundary] = [projectRoot(cwd), linkBoundary(cwd)];
  const names = [...new Set([...NAMES, ...moreNames])];
  const wanted = foldersDownTo(cwd).flatMap((folder) => names.map((name) => join(folder, name)));
  if (!wanted.some(existsSync)) return { text: '', warnings: [] };
  const warnings = escapingInstructions(cwd, names);
  const known = new Set(readWithImports(own.files, boundary, own.importsFrom).map(({ text }) => essenceOf(text)));

  const sections: string[] = [];
  let room = MAX_CONVENTION_BYTES;
  for (const { file, text } of readWithImports(wanted, boundary, boundary)) {
    if (text !== undefined && known.has(essenceOf(text))) continue;
    if (text === undefined || text.length > room) {
      warnings.push(`Not sent to the agent: ${file}. The rules must be UTF-8 text, and at most 256 KiB in all.`);
      continue;
    }
    known.add(essenceOf(text));
    room -= text.length;
    if (text.trim()) sections.push(`## ${relative(root, file)}\n\n${text.trim()}`);
  }
  const text =
    sections.length > 0 ? `<project_rules>\n${HEADING}\n\n${sections.join('\n\n')}\n</project_rules>\n\n` : '';
  return { text, warnings };
}

const essenceOf = (text = ''): string => text.replace(/\s+/g, ' ').trim();

/** Leaves out what is missing, and what lies beyond the boundary or among the user's keys. */
function readWithImports(files: string[], boundary: string, importsFrom?: string): { file: string; text?: string }[] {
  const secrets = privatePaths().filter((path) => !holds(path, boundary));
  const read = new Map<string, { file: string; text?: string }>();
  function visit(file: string, within: string): void {
    if (!existsSync(file)) return;
    const real = realpathSync.native(file);
    const isAllowed = (real === file || holds(within, real)) && !secrets.some((secret) => holds(secret, real));
    if (!isAllowed || read.has(real) || !statSync(real).isFile()) return;
    const text = readRules(real);
    read.set(real, { file, text });
    if (!importsFrom) return;
    const imported = [...(text ?? '').matchAll(IMPORT)].map(([, path = '']) => resolve(dirname(file), path));
    for (const path of imported.filter((candidate) => holds(importsFrom, candidate))) visit(path, importsFrom);
  }
  for (const file of files) visit(file, boundary);
  return [...read.values()];
}

function readRules(file: string): string | undefined {
  try {
    if (statSync(file).size > MAX_CONVENTION_BYTES) return undefined;
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch {
    return undefined;
  }
}

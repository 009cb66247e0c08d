// A project's `.ccg.toml`. It runs commands and widens a sandbox, so what applies is the copy that the user trusted.

import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import type { Failure } from '../base/failure';
import { type Loaded, parseConfig, readConfig } from './load';
import { trustedDir } from './paths';
import { projectKey } from './project';
import type { Config } from './schema';
import { flag, listOf, plainText, quoted, table } from './values';

const HOST = /^(?:\*\.)?[\w-]+(?:\.[\w-]+)*$/;

const command = quoted
  .trim()
  .max(10_000, 'is above the limit of 10,000 characters; put it in a script')
  .refine((text) => !text.includes('\0'), 'must not hold a NUL character')
  .transform((text) => text.replaceAll('\r\n', '\n'));

const schema = z.strictObject({
  verify: command.optional(),
  setup: command.optional(),
  sandbox: z
    .strictObject(
      {
        write: listOf(plainText.regex(/^[^*?]+$/, 'must name a folder, without wildcards')),
        domains: listOf(plainText.regex(HOST, 'must be a host, as in api.example.com or *.example.com').toLowerCase()),
        sockets: flag.default(false),
        verify: flag.default(false),
      },
      table,
    )
    .prefault({}),
});

export type ProjectFile = z.infer<typeof schema>;

/** What is in force in a project. */
export interface ProjectSettings extends ProjectFile {
  root: string;
  /** The file says the same. */
  isCurrent: boolean;
  warnings: string[];
}

export const projectFile = (root: string): string => join(root, '.ccg.toml');

const trustedCopy = (root: string): string => join(trustedDir(), `${projectKey(root)}.toml`);

export const parseProjectFile = (root: string, text: string): Loaded<ProjectFile> =>
  parseConfig(text, projectFile(root), schema);

export const noProjectSettings = (root: string): ProjectSettings => ({
  ...schema.parse({}),
  root,
  isCurrent: true,
  warnings: [],
});

/** Fails where the trusted copy cannot be read: going on without it could switch a sandbox off. */
export function loadProjectSettings(root: string, { limits }: Config): ProjectSettings | Failure {
  const trusted = readConfig(trustedCopy(root), schema);
  if ('error' in trusted) {
    return { kind: 'config_error', message: trusted.error, suggestion: 'Run ccg-mcp trust again.' };
  }
  const current = readConfig(projectFile(root), schema);
  // By what they mean, so that a comment or a checkout's line ends are no change.
  const isCurrent = 'config' in current && isDeepStrictEqual(current.config, trusted.config);
  const settings = {
    ...trusted.config,
    root,
    isCurrent,
    warnings: isCurrent ? [] : [untrustedWarning(trusted.config)],
  };
  const { write, domains, sockets } = settings.sandbox;
  const isWidened = write.length > 0 || domains.length > 0 || sockets;
  if (!isWidened || limits.max_sandbox === 'danger-full-access') return settings;
  return {
    ...settings,
    sandbox: { ...settings.sandbox, write: [], domains: [], sockets: false },
    warnings: [
      ...settings.warnings,
      "Under the user's max_sandbox, .ccg.toml's write, domains and sockets do not apply.",
    ],
  };
}

function untrustedWarning(trusted: ProjectFile): string {
  const state = isDeepStrictEqual(trusted, schema.parse({}))
    ? 'is not trusted, so it is ignored'
    : 'has changed or gone, so its last trusted content applies';
  return `.ccg.toml ${state}. Ask the user to read it and run: ccg-mcp trust`;
}

/** Puts this content in force or, without any, ends what was. */
export function trustProjectFile(root: string, text: string | undefined): void {
  mkdirSync(trustedDir(), { recursive: true, mode: 0o700 });
  if (text === undefined) rmSync(trustedCopy(root), { force: true });
  else writeFileAtomic.sync(trustedCopy(root), text);
}

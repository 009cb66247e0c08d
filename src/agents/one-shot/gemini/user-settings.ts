import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { geminiHome } from '../../../config/cli-homes';
import type { Environment } from '../../../process/windows';
import { readText } from './env-files';

const schema = z
  .object({
    model: z.object({ name: z.string() }).optional().catch(undefined),
    hooks: z.record(z.string(), z.unknown()).optional().catch({}),
    tools: z.object({ sandbox: z.unknown().optional() }).optional().catch(undefined),
    context: z
      .object({ fileName: z.union([z.string(), z.array(z.string())]) })
      .optional()
      .catch(undefined),
  })
  .catch({});

/** What we need to know of the user's `settings.json`. */
export const readSettings = (env: Environment): z.infer<typeof schema> =>
  schema.parse(parse(readText(join(geminiHome(env), 'settings.json'))));

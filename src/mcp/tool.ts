import * as z from 'zod';

export interface CallContext {
  /** Aborts when the host cancels, or the server closes. */
  signal: AbortSignal;
  clientName: string | undefined;
  /** About the arguments; they belong in the reply. */
  warnings: string[];
  onActivity(text: string): void;
}

export interface Reply {
  success: boolean;
  [field: string]: unknown;
}

/** A tool, defined once: the tool list, the checks on its arguments and the reference in docs/ all come from this. */
export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  /** Claude Code runs such calls side by side and allows them in plan mode, so a tool that can write must not say it. */
  readOnly?: boolean;
  call(args: z.output<Input>, context: CallContext): Promise<Reply>;
}

export const defineTool = <Input extends z.ZodObject>(tool: Tool<Input>): Tool<Input> => tool;

export interface InputSchema {
  type: 'object';
  properties: Record<string, z.core.JSONSchema.JSONSchema>;
  required: string[];
}

/** What Anthropic's, OpenAI's and Google's APIs all accept. One keyword that an API refuses fails the lead's every request. */
const PORTABLE_KEYWORDS = new Set(['type', 'description', 'enum', 'default', 'items', 'properties', 'required']);

/** Bounds and patterns are left to the error messages, which also spares the lead their bytes. */
export function inputSchema({ input }: Tool): InputSchema {
  const { properties, required = [] } = z.toJSONSchema(input, {
    io: 'input',
    override: ({ jsonSchema }) => {
      for (const keyword of Object.keys(jsonSchema)) if (!PORTABLE_KEYWORDS.has(keyword)) delete jsonSchema[keyword];
    },
  });
  return { type: 'object', properties: properties as InputSchema['properties'], required };
}

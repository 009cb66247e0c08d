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

const BOUNDS = ['minimum', 'maximum', 'minLength', 'maxLength', 'maxItems', 'pattern', 'additionalProperties'];

/** The lead pays for every byte of this, so bounds are left to the error messages. */
export function inputSchema({ input }: Tool): InputSchema {
  const { properties, required = [] } = z.toJSONSchema(input, {
    io: 'input',
    override: ({ jsonSchema }) => {
      for (const bound of BOUNDS) delete jsonSchema[bound];
    },
  });
  return { type: 'object', properties: properties as InputSchema['properties'], required };
}

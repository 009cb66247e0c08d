import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema, ErrorCode, ListToolsRequestSchema, McpError } from '@modelcontextprotocol/sdk/types.js';
import { version } from '../../package.json';
import { invalidInput } from '../agents/failure';
import { createRedactor } from '../config/secrets';
import { parseArguments } from './arguments';
import { Progress } from './progress';
import { failureReply, toolResult } from './reply';
import { Shutdown } from './shutdown';
import { type CallContext, inputSchema, type Reply, type Tool } from './tool';
import { enabledTools, instructions } from './tools';
import { StdioTransport } from './transport';

/** The low-level server, because the high-level one answers bad arguments with text instead of our JSON. */
export async function serve(): Promise<void> {
  const server = new Server({ name: 'ccg', version }, { capabilities: { tools: {} }, instructions: instructions() });
  const shutdown = new Shutdown();

  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: enabledTools().map(describeTool) }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, extra) => {
    const tools = enabledTools();
    const tool = tools.find(({ name }) => name === params.name);
    if (!tool) throw new McpError(ErrorCode.InvalidParams, `Use one of: ${tools.map(({ name }) => name).join(', ')}.`);
    const progressToken = params._meta?.progressToken;
    const progress = new Progress((count, message) => {
      if (progressToken === undefined) return;
      const notification = { progressToken, progress: count, message };
      extra.sendNotification({ method: 'notifications/progress', params: notification }).catch(() => {});
    });
    const reply = await shutdown.track(extra.signal, (signal) =>
      callTool(tool, params.arguments ?? {}, {
        signal,
        clientName: server.getClientVersion()?.name,
        onActivity: (text) => progress.report(text),
      }),
    );
    progress.stop();
    return toolResult(reply);
  });

  server.onclose = () => shutdown.begin();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => shutdown.begin());
  // Claude Code does not restart a server that crashed, and the other calls' workers would be orphaned.
  process.on('uncaughtException', (error) => process.stderr.write(`${createRedactor()(String(error?.stack))}\n`));
  process.stderr.on('error', () => {});
  await server.connect(new StdioTransport());
}

function describeTool(tool: Tool) {
  const { name, description, readOnly } = tool;
  return { name, description, inputSchema: inputSchema(tool), annotations: readOnly && { readOnlyHint: true } };
}

async function callTool(
  tool: Tool,
  given: Record<string, unknown>,
  context: Omit<CallContext, 'warnings'>,
): Promise<Reply> {
  try {
    await import('./memory');
    const parsed = parseArguments(tool, given);
    if ('error' in parsed) return failureReply(tool.name, invalidInput(parsed.error));
    return await tool.call(parsed.args, { ...context, warnings: parsed.warnings });
  } catch (error) {
    const suggestion = 'Check free disk space and permissions; otherwise this is a fault in ccg-mcp.';
    return failureReply(tool.name, { kind: 'unexpected_exception', message: String(error), suggestion });
  }
}

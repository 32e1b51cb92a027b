// The `send_file` tool, from the model's side. Later releases list no MCP tool, and offer tools that find and call any.

import { once } from 'node:events';
import type { ModelRequest, ScriptedTurn, Step } from '../../../config/model-script.ts';
import type { ScenarioContext } from '../../../engine/scenario.ts';
import { NAMES } from './gateway.ts';

const ID = `${NAMES.mcpServer}__send_file`;

export type ToolOffer = 'listed' | 'behind tool_search' | 'missing';

function offers(request: ModelRequest | undefined, tool: string): boolean {
  return request?.tools.some(({ name }) => name === tool) ?? false;
}

/** Has the scripted model call the tool. */
export function sendFileStep(path: string): Step {
  return {
    tool: { kind: 'read', path },
    via(request) {
      if (offers(request, ID)) return { name: ID, input: { path } };
      return offers(request, 'tool_call') ? { name: 'tool_call', input: { id: ID, args: { path } } } : undefined;
    },
  };
}

/** Has the scripted model search for the tool, if it has a way to. */
export const FIND_SEND_FILE: Step = {
  tool: { kind: 'read', path: '' },
  via: (request) =>
    offers(request, 'tool_search') ? { name: 'tool_search', input: { query: 'send_file' } } : undefined,
};

/** For a turn with the step `FIND_SEND_FILE`. */
export function sendFileOfferIn({ requests, toolCalls }: ScriptedTurn): ToolOffer {
  if (offers(requests[0], ID)) return 'listed';
  return toolCalls[0]?.result?.includes(ID) ? 'behind tool_search' : 'missing';
}

/** Serves the tool until the scenario ends, with no task to send a file to. */
export async function serveIdleSendFile(context: ScenarioContext, port: number): Promise<void> {
  const { serveSendFile } = await import('../reference/send-file-server.ts');
  const server = await serveSendFile({ allowedRoots: [], port }, new Set());
  context.defer(async () => {
    const closed = once(server, 'close');
    server.close().closeAllConnections();
    await closed;
  });
}

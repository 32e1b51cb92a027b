// Models call tools that do not exist, and write arguments that are no JSON.

import { answerOf, type NoAnswer, newTask, type Session, type Turn } from '../../acp.ts';
import type { ModelRequest, ToolCall } from '../../experimental/acp.ts';
import { listAt } from '../../experimental/layer.ts';
import type { Finding } from '../../layer.ts';

export interface BadCalls {
  ending: Turn | NoAnswer;
  next: Turn | NoAnswer | undefined;
}

/** It takes a tool that needs arguments, so that an agent which falls back to none still runs nothing. */
function brokenCall({ tools }: ModelRequest): ToolCall | undefined {
  const tool = tools.find(({ schema }) => listAt(schema, 'required').length > 0);
  return (
    tool && { name: tool.name, ...(tool.namespace && { namespace: tool.namespace }), input: {}, json: '{"a": [1,' }
  );
}

export async function makeBadCalls(session: Session): Promise<BadCalls> {
  const calls = [brokenCall, (): ToolCall => ({ name: 'canary_no_such_tool', input: {} })];
  const steps = calls.map((via) => ({ tool: { kind: 'read' as const, path: 'unused' }, via }));
  const ending = await answerOf(session.run(newTask('Use your tools.', [...steps, { say: 'Done.' }])));
  return { ending, next: 'exchange' in ending ? await answerOf(session.say()) : undefined };
}

/** Providers refuse a conversation in which a call has no result, or a result no call. */
export function unpairedCalls(when: string, { script, exchange }: Turn): Finding[] {
  const messages = script?.requests[0]?.messages ?? [];
  const calls = messages.flatMap(({ calls = [] }) => calls).length;
  const results = messages.filter(({ role }) => role === 'tool').length;
  if (calls === results) return [];
  const text = `${when}, the model request holds ${calls} tool calls and ${results} results.`;
  return [{ text, proof: [exchange.request.entry, script?.lastReply] }];
}

// What an agent sent, held against the protocol's schema.

import type { Agent, Frame } from '../../acp.ts';
import { framesFrom, methodOf, type Part, type ProtocolSchema, updateKind } from '../../experimental/acp.ts';
import { at } from '../../experimental/layer.ts';
import type { Finding } from '../../layer.ts';

/** Free text and ids, whose content the schema does not constrain. */
const FREE_TEXT = new Set(['text', 'sessionId', 'toolCallId', 'messageId', 'path', 'cwd', 'title']);

export interface Payload {
  frame: Frame;
  method: string;
  part: Part;
  value: unknown;
  /** For a sentence. */
  name: string;
}

/** The params and results that the agent sent, one of each shape: a flood of chunks is validated once. */
export function payloads(agents: Agent[], version: number): Payload[] {
  const byShape = new Map<string, Payload>();
  for (const frame of framesFrom(agents)) {
    const method = methodOf(frame);
    const { kind, message } = frame;
    if (!method || (kind === 'response' && (!('result' in message) || message.error))) continue;
    // An agent that speaks several versions may have answered a client that offered a newer one.
    if (method === 'initialize' && Number(at(message, 'result', 'protocolVersion')) > version) continue;
    const part = kind === 'response' ? 'Response' : kind === 'request' ? 'Request' : 'Notification';
    const value = kind === 'response' ? message.result : message.params;
    const shape = JSON.stringify([method, part, value], (key, each) =>
      FREE_TEXT.has(key) && typeof each === 'string' ? '' : each,
    );
    const name =
      kind === 'response'
        ? `the result of ${method}`
        : `${method}${updateKind(frame) ? ` (${updateKind(frame)})` : ''}`;
    if (!byShape.has(shape)) byShape.set(shape, { frame, method, part, value, name });
  }
  return [...byShape.values()];
}

/** `judgedElsewhere` lists fields, as a method and a path, that another check holds to a stricter rule. */
export function mismatches(
  { frame, method, part, value, name }: Payload,
  schema: ProtocolSchema,
  judgedElsewhere: string[],
): Finding[] {
  const proof = [frame.entry];
  const other = part === 'Request' ? 'Notification' : 'Request';
  if (part !== 'Response' && schema.defines(method, other)) {
    return [{ text: `${method} was sent as a ${part.toLowerCase()}, but it is a ${other.toLowerCase()}.`, proof }];
  }
  return schema
    .mismatches(method, part, value)
    .filter(({ path }) => !judgedElsewhere.includes(`${method} ${path}`))
    .map(({ path, problem }) => ({
      text: `In ${name}, ${path || 'the whole'} does not fit the schema. ${problem}`,
      proof,
    }));
}

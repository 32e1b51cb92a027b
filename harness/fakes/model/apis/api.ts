import { isObject, type JsonObject, stringOf } from '../../../base/json.ts';
import type { ModelApi, ModelMessage, ModelRequest, OfferedTool, ToolCall } from '../../../config/model-script.ts';

export type ParsedRequest = Pick<ModelRequest, 'model' | 'stream' | 'tools' | 'messages' | 'outputSchema'>;

export interface SentCall extends ToolCall {
  id: string;
}

export interface Reply {
  /** Letters and digits. Each API adds its own prefix. */
  id: string;
  request: ModelRequest;
  url: URL;
  /** All of it. That of a held reply grows while it is held. */
  text: string;
  call?: SentCall;
}

/** One provider's wire format. The streaming methods return server-sent events. */
export interface Api {
  name: ModelApi;
  /** Matches the end of the path, because agents differ in what they put before it. */
  path: RegExp;
  /** Never throws. */
  parse(body: JsonObject, url: URL): ParsedRequest;
  /** What comes before the first piece of text. */
  open(reply: Reply): string;
  piece(reply: Reply, text: string): string;
  /** What follows the last piece: the tool call, and the finish marker. */
  finish(reply: Reply): string;
  /** The body of a reply that is not streamed. */
  whole(reply: Reply): unknown;
  error(status: number, message: string): unknown;
}

/** Small and fixed, so that no agent decides to compact its history. */
export const TOKENS = { input: 10, output: 5, total: 15 } as const;

export function dataEvent(payload: unknown): string {
  return `data: ${JSON.stringify(payload)}\n\n`;
}

export function namedEvent(type: string, fields: JsonObject = {}): string {
  return `event: ${type}\n${dataEvent({ type, ...fields })}`;
}

export function roleOf(role: unknown): ModelMessage['role'] {
  if (role === 'system' || role === 'developer') return 'system';
  return role === 'assistant' || role === 'model' ? 'assistant' : 'user';
}

export function systemPrompt(text: string): ModelMessage[] {
  return text ? [{ role: 'system', text }] : [];
}

/** Empty for a tool with no name: those, such as web search, run at the provider. */
export function offeredTool(definition: unknown, schema: unknown): OfferedTool[] {
  if (!isObject(definition) || !stringOf(definition.name)) return [];
  const tool = { name: stringOf(definition.name), description: stringOf(definition.description) };
  return [isObject(schema) ? { ...tool, schema } : tool];
}

export function argumentsOf({ input }: ToolCall): JsonObject {
  return typeof input === 'string' ? { input } : input;
}

/** The text of a message's content, which every API gives as a string or as a list of parts. */
export function textOf(content: unknown): string {
  if (!Array.isArray(content)) return stringOf(content);
  return content
    .map((part) => stringOf(isObject(part) ? part.text : part))
    .filter(Boolean)
    .join('\n');
}

import { isObject, type JsonObject, parseJson, stringOf } from '../../../base/json.ts';
import type {
  ModelApi,
  ModelMessage,
  ModelRequest,
  OfferedTool,
  TokenUsage,
  ToolCall,
} from '../../../config/model-script.ts';

export type ParsedRequest = Pick<ModelRequest, 'model' | 'stream' | 'tools' | 'messages' | 'outputSchema'>;

export interface SentCall extends ToolCall {
  id: string;
}

/** The text of a held reply grows while it is held. */
export type Part = { kind: 'text' | 'reasoning'; text: string } | { kind: 'call'; call: SentCall };

export interface Reply {
  /** Letters and digits. Each API adds its own prefix. */
  id: string;
  request: ModelRequest;
  url: URL;
  parts: Part[];
  finish: 'stop' | 'calls' | 'length' | 'filter';
  usage: TokenUsage;
}

/** Writes the server-sent events of one reply. Each part has a `start`, any number of pieces, and an `end`. */
export interface EventWriter {
  open(): string;
  start(part: Part, index: number): string;
  /** Some of the part's text, or of a call's arguments. */
  piece(part: Part, index: number, text: string): string;
  end(part: Part, index: number): string;
  finish(): string;
}

/** One provider's wire format. */
export interface Api {
  name: ModelApi;
  /** Matches the end of the path, because agents differ in what they put before it. */
  path: RegExp;
  /** Never throws. */
  parse(body: JsonObject, url: URL): ParsedRequest;
  events(reply: Reply): EventWriter;
  /** A call's arguments as the text that is streamed in pieces. */
  argumentText(call: ToolCall): string;
  /** The body of a reply that is not streamed. */
  whole(reply: Reply): unknown;
  error(status: number, message: string): unknown;
  /** The provider's answer to a conversation that is too long. Agents know it by its words as well as by its code. */
  contextTooLong(reply: Reply, message?: string): Response;
}

/** Small and fixed, so that no agent decides to compact its history. */
export const TOKENS: TokenUsage = { input: 10, output: 5, cached: 0, reasoning: 0 };

export const EVENT_STREAM = { 'content-type': 'text/event-stream; charset=utf-8', 'cache-control': 'no-cache' };

/** Stands for the opaque proof that a provider attaches to its reasoning, and wants back. */
export const SIGNATURE = Buffer.from('canary reasoning signature').toString('base64');

export function textIn(parts: readonly Part[], kind: 'text' | 'reasoning'): string {
  return parts.map((part) => (part.kind === kind ? part.text : '')).join('');
}

export function callsIn(parts: readonly Part[]): SentCall[] {
  return parts.flatMap((part) => (part.kind === 'call' ? [part.call] : []));
}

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

export function argumentJson(call: ToolCall): string {
  return call.json ?? JSON.stringify(argumentsOf(call));
}

/** A call in a request's history. Its arguments are an object, the JSON of one, or raw text. */
export function pastCall(id: unknown, name: unknown, given: unknown): SentCall {
  const input = typeof given === 'string' ? parseJson(given) : given;
  return { id: stringOf(id), name: stringOf(name), input: isObject(input) ? input : stringOf(given) };
}

/** The `reasoning` and the `calls` of a reply in a request's history, to be spread into it. */
export function replyFields(reasoning: string, calls: SentCall[]): Pick<ModelMessage, 'reasoning' | 'calls'> {
  return { ...(reasoning && { reasoning }), ...(calls.length > 0 && { calls }) };
}

export function hasContent({ role: _role, text, ...rest }: ModelMessage): boolean {
  return text !== '' || Object.keys(rest).length > 0;
}

/** The text of a message's content, which every API gives as a string or as a list of parts. */
export function textOf(content: unknown): string {
  if (!Array.isArray(content)) return stringOf(content);
  return content
    .map((part) => stringOf(isObject(part) ? part.text : part))
    .filter(Boolean)
    .join('\n');
}

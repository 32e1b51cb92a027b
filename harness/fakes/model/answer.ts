import { setTimeout as delay } from 'node:timers/promises';
import { settlesWithin } from '../../base/wait.ts';
import type { ReplyOptions, TokenUsage } from '../../config/model-script.ts';
import { bodyOf } from '../serve.ts';
import { type Api, callsIn, EVENT_STREAM, type Part, type Reply, TOKENS } from './apis/api.ts';
import { cutBytes } from './cut-bytes.ts';

const PIECES = 3;
/** No provider stays silent in an open reply, and some agents notice a cancel only when the next piece comes. */
const HELD_PIECE_MS = 500;
/** Many HTTP clients discard what they have received but not yet handed over when the connection breaks. */
const READ_BEFORE_CUT_MS = 100;
/** Agents that honour `retry-after-ms` use up their retries at once. Some read 0 as "not given". */
const RETRY_AFTER_MS = '10';
const JSON_BODY = { 'content-type': 'application/json' };

/** What to send, whatever the API. */
export type Answer =
  | { kind: 'reply'; parts: Part[]; options: ReplyOptions }
  /** `wait` is called once `text` is out, and resolves when the reply is released or the agent has gone. */
  | { kind: 'hold'; text: string; rest: string; wait(signal: AbortSignal): Promise<void> }
  /** No finish marker follows the text: `break` cuts the connection, and `end` ends the body. */
  | { kind: 'break' | 'end'; text: string }
  | { kind: 'empty' }
  | { kind: 'too-long'; message?: string }
  | { kind: 'error'; status: number; message: string };

type Content = Exclude<Answer, { kind: 'error' }>;

export function says(text: string): Answer {
  return { kind: 'reply', parts: textParts(text), options: {} };
}

export function errorResponse(api: Api, status: number, message: string): Response {
  const isRetryable = status === 429 || status >= 500;
  return Response.json(api.error(status, message), {
    status,
    headers: isRetryable ? { 'retry-after-ms': RETRY_AFTER_MS } : {},
  });
}

export function replyTo(asked: Pick<Reply, 'id' | 'request' | 'url'>, answer: Content): Reply {
  if (answer.kind === 'reply') {
    const { parts, options } = answer;
    const finish = options.finish ?? (callsIn(parts).length > 0 ? 'calls' : 'stop');
    return { ...asked, parts, finish, usage: usageOf(options.usage) };
  }
  const text = ('text' in answer ? answer.text : '') + ('rest' in answer ? answer.rest : '');
  return { ...asked, parts: textParts(text), finish: 'stop', usage: TOKENS };
}

export async function replyResponse(api: Api, reply: Reply, answer: Content, signal: AbortSignal): Promise<Response> {
  if (answer.kind === 'too-long') return api.contextTooLong(reply, answer.message);
  const headers = reply.request.stream ? EVENT_STREAM : JSON_BODY;
  if (answer.kind === 'empty') return new Response('', { headers });
  if (answer.kind === 'hold' && !reply.request.stream) await answer.wait(signal);
  const pieces = reply.request.stream ? events(api, reply, answer, signal) : whole(api, reply, answer);
  return new Response(bodyOf(answer.kind === 'reply' && answer.options.cutBytes ? cutBytes(pieces) : pieces), {
    headers,
  });
}

export function describeAnswer(answer: Answer): string {
  switch (answer.kind) {
    case 'error':
      return `HTTP ${answer.status} ${JSON.stringify(answer.message)}`;
    case 'too-long':
      return 'the error "context too long"';
    case 'empty':
      return 'with an empty body';
    case 'hold':
      return `${JSON.stringify(answer.text)}, held open`;
    case 'break':
      return `${JSON.stringify(answer.text)}, then the connection is cut`;
    case 'end':
      return `${JSON.stringify(answer.text)}, then the body ends with no finish marker`;
    case 'reply': {
      const ending = answer.options.finish && `(cut short by ${ENDINGS[answer.options.finish]}) `;
      return (ending ?? '') + (answer.parts.map(describePart).join(', ') || '""');
    }
  }
}

const ENDINGS = { length: 'the token limit', filter: 'a content filter' };

function describePart(part: Part): string {
  if (part.kind === 'call') return `tool ${part.call.name} ${part.call.json ?? JSON.stringify(part.call.input)}`;
  return `${part.kind === 'reasoning' ? 'reasoning ' : ''}${JSON.stringify(part.text)}`;
}

function textParts(text: string): Part[] {
  return text ? [{ kind: 'text', text }] : [];
}

function usageOf({ input, output, cached = 0, reasoning = 0 }: Partial<TokenUsage> = {}): TokenUsage {
  return { input: input ?? TOKENS.input + cached, output: output ?? TOKENS.output + reasoning, cached, reasoning };
}

async function* whole(api: Api, reply: Reply, answer: Content): AsyncGenerator<string> {
  const json = JSON.stringify(api.whole(reply));
  yield answer.kind === 'break' || answer.kind === 'end' ? json.slice(0, -1) : json;
  if (answer.kind === 'break') await cutConnection();
}

async function* events(api: Api, reply: Reply, answer: Content, signal: AbortSignal): AsyncGenerator<string> {
  const writer = api.events(reply);
  const count = (answer.kind === 'reply' && answer.options.pieces) || PIECES;
  const isUnfinished = answer.kind === 'break' || answer.kind === 'end';
  yield writer.open();
  for (const [index, part] of reply.parts.entries()) {
    yield writer.start(part, index);
    const isHeld = answer.kind === 'hold' && part.kind === 'text';
    const text = part.kind === 'call' ? api.argumentText(part.call) : part.text;
    for await (const piece of isHeld ? heldPieces(part, answer, signal) : split(text, count)) {
      yield writer.piece(part, index, piece);
    }
    if (signal.aborted) return;
    if (!isUnfinished) yield writer.end(part, index);
  }
  if (answer.kind === 'break') await cutConnection();
  if (!isUnfinished) yield writer.finish();
}

async function* heldPieces(
  part: { text: string },
  { text, rest, wait }: Extract<Answer, { kind: 'hold' }>,
  signal: AbortSignal,
): AsyncGenerator<string> {
  yield* split(text, PIECES);
  const over = wait(signal);
  let said = text;
  // Real text, because agents skip pings and empty pieces. It counts, because some stop a reply that repeats itself.
  for (let count = 1; !(await settlesWithin(over, HELD_PIECE_MS)); count++) {
    const piece = `${count}, `;
    said += piece;
    part.text = said + rest;
    yield piece;
  }
  if (!signal.aborted) yield* split(rest, PIECES);
}

async function cutConnection(): Promise<never> {
  await delay(READ_BEFORE_CUT_MS);
  throw new Error('The script cuts the connection here.');
}

/** By code point, so that no piece ends in half a character. */
function split(text: string, count: number): string[] {
  const characters = [...text];
  const pieces = Math.min(count, characters.length);
  const boundary = (index: number): number => Math.ceil((index * characters.length) / pieces);
  return Array.from({ length: pieces }, (_, index) => characters.slice(boundary(index), boundary(index + 1)).join(''));
}

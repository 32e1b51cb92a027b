import { setTimeout as delay } from 'node:timers/promises';
import { settlesWithin } from '../../base/wait.ts';
import { bodyOf } from '../serve.ts';
import type { Api, Reply, SentCall } from './apis/api.ts';

const PIECES = 3;
/** No provider stays silent in an open reply, and some agents notice a cancel only when the next piece comes. */
const HELD_PIECE_MS = 500;
/** Many HTTP clients discard what they have received but not yet handed over when the connection breaks. */
const READ_BEFORE_CUT_MS = 100;
/** Agents that honour `retry-after-ms` use up their retries at once. Some read 0 as "not given". */
const RETRY_AFTER_MS = '10';

/** What to send, whatever the API. */
export type Answer =
  | { kind: 'reply'; text: string; call?: SentCall }
  /** `wait` is called once `text` is out, and resolves when the reply is released or the agent has gone. */
  | { kind: 'hold'; text: string; rest: string; wait(signal: AbortSignal): Promise<void> }
  | { kind: 'break'; text: string }
  | { kind: 'error'; status: number; message: string };

type Content = Exclude<Answer, { kind: 'error' }>;

export function errorResponse(api: Api, status: number, message: string): Response {
  const isRetryable = status === 429 || status >= 500;
  return Response.json(api.error(status, message), {
    status,
    headers: isRetryable ? { 'retry-after-ms': RETRY_AFTER_MS } : {},
  });
}

export function replyTo(asked: Pick<Reply, 'id' | 'request' | 'url'>, answer: Content): Reply {
  if (answer.kind === 'hold') return { ...asked, text: answer.text + answer.rest };
  return { ...asked, text: answer.text, call: answer.kind === 'reply' ? answer.call : undefined };
}

export async function replyResponse(api: Api, reply: Reply, answer: Content, signal: AbortSignal): Promise<Response> {
  if (reply.request.stream) {
    const headers = { 'content-type': 'text/event-stream; charset=utf-8', 'cache-control': 'no-cache' };
    return new Response(bodyOf(events(api, reply, answer, signal)), { headers });
  }
  if (answer.kind === 'hold') await answer.wait(signal);
  if (answer.kind !== 'break') return Response.json(api.whole(reply));
  const unfinished = JSON.stringify(api.whole(reply)).slice(0, -1);
  return new Response(bodyOf(cutAfter(unfinished)), { headers: { 'content-type': 'application/json' } });
}

export function describeAnswer(answer: Answer): string {
  if (answer.kind === 'error') return `HTTP ${answer.status} ${JSON.stringify(answer.message)}`;
  const text = JSON.stringify(answer.text);
  if (answer.kind === 'hold') return `${text}, held open`;
  if (answer.kind === 'break') return `${text}, then the connection is cut`;
  return answer.call ? `tool ${answer.call.name} ${JSON.stringify(answer.call.input)}` : text;
}

async function* events(api: Api, reply: Reply, answer: Content, signal: AbortSignal): AsyncGenerator<string> {
  yield api.open(reply);
  for (const piece of split(answer.text)) yield api.piece(reply, piece);
  if (answer.kind === 'break') yield* cutAfter('');
  if (answer.kind === 'hold') {
    const over = answer.wait(signal);
    let said = answer.text;
    // Real text, because agents skip pings and empty pieces. It counts, because some stop a reply that repeats itself.
    for (let count = 1; !(await settlesWithin(over, HELD_PIECE_MS)); count++) {
      const piece = `${count}, `;
      said += piece;
      reply.text = said + answer.rest;
      yield api.piece(reply, piece);
    }
    if (signal.aborted) return;
    for (const piece of split(answer.rest)) yield api.piece(reply, piece);
  }
  yield api.finish(reply);
}

async function* cutAfter(text: string): AsyncGenerator<string> {
  yield text;
  await delay(READ_BEFORE_CUT_MS);
  throw new Error('The script cuts the connection here.');
}

/** By code point, so that no piece ends in half a character. */
function split(text: string): string[] {
  const characters = [...text];
  const size = Math.ceil(characters.length / PIECES);
  const pieces: string[] = [];
  for (let start = 0; start < characters.length; start += size) {
    pieces.push(characters.slice(start, start + size).join(''));
  }
  return pieces;
}

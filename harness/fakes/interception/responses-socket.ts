// OpenAI's Responses API over a WebSocket: each `response.create` is one streamed request to the scripted model.
import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';
import { json } from 'node:stream/consumers';
import { type WebSocket, WebSocketServer } from 'ws';
import { at, isObject, type JsonObject, listAt, stringAt } from '../../base/json.ts';
import { MAX_BODY_BYTES } from './read-request.ts';

export type Ask = (body: JsonObject, signal: AbortSignal) => Promise<IncomingMessage>;

const server = new WebSocketServer({
  noServer: true,
  clientTracking: false,
  perMessageDeflate: true,
  maxPayload: MAX_BODY_BYTES,
});

export function acceptResponsesSocket(incoming: IncomingMessage, socket: Duplex, head: Buffer, ask: Ask): void {
  server.handleUpgrade(incoming, socket, head, (client) => new ResponsesSocket(client, ask));
}

class ResponsesSocket {
  readonly #client: WebSocket;
  readonly #ask: Ask;
  readonly #closed = new AbortController();
  /** A connection remembers its last response, even with `store: false`, and the client then sends only what is new. */
  #last: { id: string | undefined; items: unknown[] } | undefined;

  constructor(client: WebSocket, ask: Ask) {
    this.#client = client;
    this.#ask = ask;
    let queue = Promise.resolve();
    client.on('error', () => client.terminate()).on('close', () => this.#closed.abort());
    client.on('message', (data) => {
      queue = queue.then(() => this.#create(JSON.parse(`${data}`))).catch(() => client.terminate());
    });
  }

  async #create({ type, generate, previous_response_id: previous, input = [], ...rest }: JsonObject): Promise<void> {
    if (type !== 'response.create') return this.#refuse('invalid_event', 'Only response.create is supported.');
    if (previous && previous !== this.#last?.id) {
      return this.#refuse('previous_response_not_found', `Previous response with id '${previous}' not found.`);
    }
    const added = Array.isArray(input) ? input : [{ role: 'user', content: input }];
    const items = [...(previous ? (this.#last?.items ?? []) : []), ...added];
    if (generate === false) return this.#warmUp(items);

    const reply = await this.#ask({ ...rest, input: items, stream: true }, this.#closed.signal);
    if (reply.statusCode !== 200) {
      return this.#send({ type: 'error', status: reply.statusCode, error: at(await json(reply), 'error') });
    }
    for await (const line of createInterface({ input: reply })) {
      if (!line.startsWith('data: {')) continue;
      const event: unknown = JSON.parse(line.slice('data: '.length));
      if (isObject(event) && event.type === 'response.completed') {
        this.#last = {
          id: stringAt(event, 'response', 'id'),
          items: [...items, ...listAt(event, 'response', 'output')],
        };
      }
      this.#send(event);
    }
  }

  #warmUp(items: unknown[]): void {
    const response = { id: `resp_${randomUUID().replaceAll('-', '')}`, object: 'response', output: [] };
    this.#last = { id: response.id, items };
    this.#send({ type: 'response.created', response: { ...response, status: 'in_progress' } });
    this.#send({ type: 'response.completed', response: { ...response, status: 'completed' } });
  }

  #refuse(code: string, message: string): void {
    this.#send({ type: 'error', status: 400, error: { type: 'invalid_request_error', code, message } });
  }

  #send(event: unknown): void {
    this.#client.send(JSON.stringify(event));
  }
}

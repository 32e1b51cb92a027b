import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import type { RequestHandler } from 'msw';
import { HarnessError, messageOf } from '../base/errors.ts';

const DEFAULT_MAX_BODY_BYTES = 32 * 1024 * 1024;

export interface ServeOptions {
  /** A larger request is answered 413 and reaches no handler. The default is 32 MiB. */
  maxBodyBytes?: number;
  /** Gets each request that no handler answered. Without a response from it, the answer is 404. */
  onUnknown?(request: Request): Response | undefined | Promise<Response | undefined>;
  /** Gets a request that was refused for its size (413), and what a handler threw (500). */
  onError?(error: unknown): void;
  /** A server that is not listening yet, such as an HTTPS one. The default is plain HTTP. */
  server?: Server;
  /** The default is a free one. */
  port?: number;
}

export interface Served {
  readonly port: number;
  /** For `upgrade` listeners. */
  readonly server: Server;
  /** Stops listening and ends every connection, upgraded ones too. */
  close(): Promise<void>;
}

/**
 * Serves msw handlers on a free port of 127.0.0.1. The first handler that returns a response wins.
 *
 * - `request.url` carries the Host header, so a handler's path starts with a wildcard or with the host it fakes.
 * - A streamed body is sent as it is produced. `request.signal` aborts when the connection closes before its end.
 * - A body that throws cuts the connection after what it has produced. `Response.error()` cuts it with no answer.
 */
export function serve(handlers: readonly RequestHandler[], options: ServeOptions = {}): Promise<Served> {
  const server = options.server ?? createServer();
  server.on('request', (incoming, outgoing) => {
    exchange(handlers, options, incoming, outgoing).catch((error: unknown) => {
      if (incoming.socket.destroyed) return;
      options.onError?.(error);
      if (outgoing.headersSent) outgoing.destroy();
      else refuse(outgoing, 500, `The fake failed: ${messageOf(error)}`);
    });
  });
  return listen(server, options.port);
}

/** Puts a server on 127.0.0.1, for a fake whose library wants Node's own requests. The default port is a free one. */
export async function listen(server: Server, port = 0): Promise<Served> {
  // An idle connection that we close just as the client reuses it would look like a fault of the target.
  server.keepAliveTimeout = 0;
  // These go by the wall clock, and would refuse a request that was arriving when we were suspended.
  server.headersTimeout = 0;
  server.requestTimeout = 0;
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.once('close', () => sockets.delete(socket));
  });
  await new Promise<void>((resolve, reject) => {
    server.once('error', (cause) =>
      reject(new HarnessError(`Cannot listen on 127.0.0.1: ${cause.message}`, { cause })),
    );
    server.listen(port, '127.0.0.1', resolve);
  });

  let closed: Promise<void> | undefined;
  return {
    port: (server.address() as AddressInfo).port,
    server,
    close(): Promise<void> {
      closed ??= new Promise((resolve) => {
        server.close(() => resolve());
        for (const socket of sockets) socket.destroy();
      });
      return closed;
    },
  };
}

/** A response body that asks for each piece only after the last one was sent, so that a throw loses none. */
export function bodyOf(pieces: AsyncIterable<string | Uint8Array>): ReadableStream<Uint8Array> {
  const iterator = pieces[Symbol.asyncIterator]();
  return new ReadableStream(
    {
      async pull(controller): Promise<void> {
        const { done, value } = await iterator.next();
        if (done) controller.close();
        else controller.enqueue(Buffer.from(value));
      },
      async cancel(): Promise<void> {
        await iterator.return?.();
      },
    },
    { highWaterMark: 0 },
  );
}

let requestCount = 0;

async function exchange(
  handlers: readonly RequestHandler[],
  options: ServeOptions,
  incoming: IncomingMessage,
  outgoing: ServerResponse,
): Promise<void> {
  const gone = new AbortController();
  outgoing.once('close', () => {
    if (!outgoing.writableFinished) gone.abort();
  });

  const limit = options.maxBodyBytes ?? DEFAULT_MAX_BODY_BYTES;
  const body = await readBody(incoming, limit);
  if (!body) {
    const message = `The body of ${incoming.method} ${incoming.url} is over the limit of ${limit} bytes.`;
    options.onError?.(new Error(message));
    return refuse(outgoing, 413, message);
  }

  const request = toRequest(incoming, body, gone.signal);
  const response = (await firstResponse(handlers, request)) ?? (await options.onUnknown?.(request));
  if (response) await send(response, outgoing, request);
  else refuse(outgoing, 404, `No route for ${request.method} ${new URL(request.url).pathname}`);
}

/** Undefined when it is over the limit. The rest is still read, or the client would see a reset instead of 413. */
async function readBody(incoming: IncomingMessage, limit: number): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= limit) chunks.push(chunk);
  }
  return size <= limit ? Buffer.concat(chunks) : undefined;
}

function toRequest(incoming: IncomingMessage, body: Buffer, signal: AbortSignal): Request {
  const { method = 'GET', url = '/', socket } = incoming;
  const origin = `${'encrypted' in socket ? 'https' : 'http'}://${incoming.headers.host ?? '127.0.0.1'}`;
  const headers = Object.entries(incoming.headersDistinct).flatMap(([name, values = []]) =>
    values.map((value): [string, string] => [name, value]),
  );
  const hasBody = body.length > 0 && method !== 'GET' && method !== 'HEAD';
  // Joined, not resolved: a path that starts with two slashes would otherwise name a host.
  return new Request(url.startsWith('/') ? origin + url : url, {
    method,
    headers,
    body: hasBody ? body : null,
    signal,
  });
}

/** msw's own `getResponse` does this too, but only its main entry exports it, and that takes twice as long to load. */
async function firstResponse(handlers: readonly RequestHandler[], request: Request): Promise<Response | undefined> {
  const requestId = String(++requestCount);
  for (const handler of handlers) {
    const result = await handler.run({ request, requestId });
    if (result?.response) return result.response;
  }
  return undefined;
}

/** It takes the whole request, because a request that is garbage collected no longer passes on an abort. */
async function send(response: Response, outgoing: ServerResponse, request: Request): Promise<void> {
  if (response.type === 'error') return void outgoing.destroy();
  outgoing.writeHead(response.status, [...response.headers].flat());
  if (!response.body) return void outgoing.end();

  const reader = response.body.getReader();
  const stop = (): void => void reader.cancel().catch(() => {});
  if (request.signal.aborted) return stop();
  request.signal.addEventListener('abort', stop, { once: true });
  outgoing.flushHeaders();
  try {
    for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
      if (!outgoing.write(piece.value)) await drained(outgoing);
    }
    if (!request.signal.aborted) outgoing.end();
  } catch {
    // Not `destroy`, which would drop what is written but not yet sent.
    outgoing.socket?.destroySoon();
  }
}

function drained(outgoing: ServerResponse): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      outgoing.off('drain', done).off('close', done);
      resolve();
    };
    if (outgoing.destroyed) resolve();
    else outgoing.on('drain', done).on('close', done);
  });
}

function refuse(outgoing: ServerResponse, status: number, message: string): void {
  outgoing.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ error: { message } }));
}

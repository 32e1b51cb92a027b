import { once } from 'node:events';
import { createServer as createHttpServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createSecureServer, type Http2ServerRequest, type Http2ServerResponse } from 'node:http2';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { TLSSocket } from 'node:tls';
import type { Authority } from './authority.ts';

/** The first byte of a TLS connection. */
const HANDSHAKE = 0x16;
/** A client that rejects a certificate hangs up sooner than this, and one that times out later. */
const PROMPT_MS = 4000;

export type Incoming = IncomingMessage | Http2ServerRequest;
export type Outgoing = ServerResponse | Http2ServerResponse;

export interface AnyHostListeners {
  request(incoming: Incoming, outgoing: Outgoing): void;
  upgrade(incoming: IncomingMessage, socket: Duplex, head: Buffer): void;
  /** A client has been shown a certificate for this host. */
  certificate(host: string): void;
  /** It has answered with a TLS alert, such as "unknown ca". */
  alert(host: string, alert: string): void;
  /** A handshake has been completed. */
  handshake(): void;
  /** A TLS connection is still open, long after a client would have rejected its certificate. */
  lingering(): void;
}

/** One port of 127.0.0.1 that takes plain HTTP, and HTTP/1.1 and HTTP/2 over TLS for whatever name the client asks for. */
export async function serveAnyHost(
  authority: Authority,
  listeners: AnyHostListeners,
): Promise<{ port: number; close(): Promise<void> }> {
  const plain = createHttpServer({ keepAliveTimeout: 0 });
  const secure = createSecureServer({
    allowHTTP1: true,
    SNICallback(name, done): void {
      listeners.certificate(name.toLowerCase());
      authority.contextFor(name.toLowerCase()).then((context) => done(null, context), done);
    },
  });
  secure.on('tlsClientError', (error: Error & { reason?: string }, { servername }: TLSSocket) => {
    const alert = /alert (.*(?:certificate|unknown ca).*)/.exec(error.reason ?? '')?.[1];
    if (servername && alert) listeners.alert(servername.toLowerCase(), alert);
  });
  secure.on('secureConnection', listeners.handshake);
  plain.on('request', listeners.request).on('upgrade', listeners.upgrade);
  secure.on('request', listeners.request).on('upgrade', listeners.upgrade);

  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    // Not in running time: the client's clock goes on while this process is starved.
    const timer = setTimeout(listeners.lingering, PROMPT_MS).unref();
    socket.on('error', () => {});
    socket.once('close', () => {
      sockets.delete(socket);
      clearTimeout(timer);
    });
    socket.once('readable', () => {
      const first: Buffer | null = socket.read();
      if (!first) return void socket.destroy();
      socket.unshift(first);
      const isTls = first[0] === HANDSHAKE;
      if (!isTls) clearTimeout(timer);
      (isTls ? secure : plain).emit('connection', socket);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        for (const socket of sockets) socket.destroy();
      }),
  };
}

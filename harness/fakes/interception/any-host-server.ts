import { once } from 'node:events';
import { createServer as createHttpServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createSecureServer, type Http2ServerRequest, type Http2ServerResponse } from 'node:http2';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { TLSSocket } from 'node:tls';
import type { Authority } from './authority.ts';

/** The first byte of a TLS connection. */
const HANDSHAKE = 0x16;

export type Incoming = IncomingMessage | Http2ServerRequest;
export type Outgoing = ServerResponse | Http2ServerResponse;

export interface AnyHostListeners {
  request(incoming: Incoming, outgoing: Outgoing): void;
  upgrade(incoming: IncomingMessage, socket: Duplex, head: Buffer): void;
  /** A client has been shown a certificate for this host. */
  certificate(host: string): void;
  /** It has answered with a TLS alert, such as "unknown ca". */
  alert(host: string, alert: string): void;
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
  plain.on('request', listeners.request).on('upgrade', listeners.upgrade);
  secure.on('request', listeners.request).on('upgrade', listeners.upgrade);

  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.on('error', () => {}).once('close', () => sockets.delete(socket));
    socket.once('readable', () => {
      const first: Buffer | null = socket.read();
      if (!first) return void socket.destroy();
      socket.unshift(first);
      (first[0] === HANDSHAKE ? secure : plain).emit('connection', socket);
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

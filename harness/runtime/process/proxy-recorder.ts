import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { type AddressInfo, connect, isIP } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { RefusedHosts } from '../refused-hosts.ts';
import type { AnyHostFake } from '../runtime.ts';

const LOOPBACK = ['127.0.0.1', 'localhost'];
const REFUSAL = 'agent-canary: the target has no network in scripted mode.\n';

/** An HTTP proxy that reaches only the exposed fakes, and notes every other host. It never looks a name up. */
export class ProxyRecorder {
  readonly #server = createServer();
  readonly #sockets = new Set<Duplex>();
  readonly #refused: RefusedHosts;
  readonly #allowed = new Set<{ port: number; seenAs: number }>();
  #anyHost: AnyHostFake | undefined;

  constructor(refused = new RefusedHosts()) {
    this.#refused = refused;
  }

  /** Gives the proxy's URL. With `anyHost`, that fake gets the connections to host names, instead of a refusal. */
  async listen(anyHost?: AnyHostFake): Promise<string> {
    this.#anyHost = anyHost;
    if (anyHost) this.#refused.except(anyHost);
    this.#server
      .on('request', (incoming, response) => this.#forward(incoming, response))
      .on('connect', (incoming, socket, head) => this.#tunnel(incoming, socket, head))
      .on('connection', (socket) => {
        this.#sockets.add(socket);
        socket.on('error', () => {}).on('close', () => this.#sockets.delete(socket));
      });
    await once(this.#server.listen(0, '127.0.0.1').unref(), 'listening');
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  /** `seenAs` is the fake's port on the target's loopback. Gives the function that takes the permission back. */
  allow(port: number, seenAs = port): () => void {
    const permission = { port, seenAs };
    this.#allowed.add(permission);
    return () => this.#allowed.delete(permission);
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    for (const socket of this.#sockets) socket.destroy();
    await closed;
  }

  /** The port of 127.0.0.1 that answers for this URL, if one does. */
  #admit(address: string): { url: URL; port: number } | undefined {
    if (!URL.canParse(address)) return undefined;
    const url = new URL(address);
    const { hostname } = url;
    const exposed = [...this.#allowed].find(({ seenAs }) => seenAs === Number(url.port));
    if (exposed && url.protocol === 'http:' && LOOPBACK.includes(hostname)) return { url, port: exposed.port };
    this.#refused.add(hostname);
    const isName = hostname.includes('.') && !isIP(hostname);
    return this.#anyHost && isName ? { url, port: this.#anyHost.port } : undefined;
  }

  #forward(incoming: IncomingMessage, response: ServerResponse): void {
    const admitted = this.#admit(incoming.url ?? '');
    if (!admitted) {
      response.writeHead(403, { 'content-type': 'text/plain', connection: 'close' }).end(REFUSAL);
      return;
    }
    const { method, headers } = incoming;
    const { url, port } = admitted;
    const path = url.pathname + url.search;
    const upstream = request({ host: '127.0.0.1', port, path, method, headers, agent: false }, (reply) => {
      response.writeHead(reply.statusCode ?? 502, reply.rawHeaders).flushHeaders();
      pipeline(reply, response, () => {});
    });
    // A fake judges a cancel by its connection being dropped, so a drop on either side must reach the other.
    upstream.on('error', () => response.destroy());
    response.on('close', () => upstream.destroy());
    incoming.pipe(upstream);
  }

  #tunnel(incoming: IncomingMessage, socket: Duplex, head: Buffer): void {
    const admitted = this.#admit(`http://${incoming.url}`);
    if (!admitted) {
      socket.resume().end(`HTTP/1.1 403 Forbidden\r\nContent-Length: ${REFUSAL.length}\r\n\r\n${REFUSAL}`);
      return;
    }
    const upstream = connect({ port: admitted.port, host: '127.0.0.1', noDelay: true }, () => {
      socket.write('HTTP/1.1 200 Connection Established\r\n\r\n');
      upstream.write(head);
      socket.pipe(upstream).pipe(socket);
    });
    upstream.on('error', () => socket.destroy());
    socket.on('close', () => upstream.destroy());
  }
}

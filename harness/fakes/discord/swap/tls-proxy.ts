import { createServer } from 'node:http';
import { connect } from 'node:net';
import { createSecureContext, TLSSocket } from 'node:tls';
import { type Served, serve } from '../../serve.ts';

export interface TlsProxyOptions {
  /** The one name that may be asked for, on port 443. */
  host: string;
  cert: string;
  key: string;
  /** The port of 127.0.0.1 that gets the decrypted traffic. */
  port: number;
  /** Gets every other name that was asked for. */
  onRefused?(host: string): void;
}

/** An `HTTPS_PROXY` that answers for one host itself, so that neither a hosts file nor port 443 is needed. */
export function serveTlsProxy(options: TlsProxyOptions): Promise<Served> {
  const secureContext = createSecureContext({ cert: options.cert, key: options.key });
  const server = createServer().on('connect', (request, socket) => {
    socket.on('error', () => socket.destroy());
    if (request.url !== `${options.host}:443`) {
      options.onRefused?.(request.url?.replace(/:\d+$/, '') ?? '');
      return void socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    }
    socket.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    const client = new TLSSocket(socket, { isServer: true, secureContext });
    const fake = connect({ port: options.port, host: '127.0.0.1', noDelay: true });
    client.on('error', () => fake.destroy()).on('close', () => fake.destroy());
    fake.on('error', () => client.destroy());
    client.pipe(fake).pipe(client);
  });
  return serve([], { server });
}

// Runs in the deployed container, with plain Node. It leads ports of the pod's loopback to the host, over its stdio.
import { createServer } from 'node:net';
import { Channels, splice } from '../../runtime/pod/relay/channels.mjs';

const channels = new Channels(
  'sidecar',
  (bytes) => process.stdout.write(bytes),
  (request, { args: [port] }) => {
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) =>
      splice(socket, channels.open({ port })),
    );
    server.listen(0, '127.0.0.1', () => {
      const { port: value } = /** @type {import('node:net').AddressInfo} */ (server.address());
      request.resume().end(JSON.stringify({ value }));
    });
  },
);

process.stdin.on('data', (bytes) => channels.receive(bytes)).on('end', () => process.exit());

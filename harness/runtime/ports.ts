import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { HarnessError, messageOf } from '../base/errors.ts';
import type { TargetEnvironment } from './runtime.ts';

/** Below the ports that systems hand out, one of which any other server could be given in the meantime. */
const UNASSIGNED = { from: 20_000, below: 30_000 };
const MAX_TRIES = 100;
const promised = new Set<number>();

/** For a program that must be told its port before it starts, which may be minutes before it listens. */
export async function freePort(): Promise<number> {
  for (let tries = 1; ; tries++) {
    let port: number;
    do port = randomInt(UNASSIGNED.from, UNASSIGNED.below);
    while (promised.has(port));
    promised.add(port);
    const server = createServer().listen(port, '127.0.0.1');
    try {
      await once(server, 'listening');
      await once(server.close(), 'close');
      return port;
    } catch (error) {
      if (tries === MAX_TRIES) throw new HarnessError(`Found no free port on 127.0.0.1: ${messageOf(error)}`);
    }
  }
}

/** A port of this machine that leads to one on the environment's own loopback, which publishing a port cannot reach. */
export async function forwardTo(
  environment: TargetEnvironment,
  port: number,
): Promise<{ port: number; close(): void }> {
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket.on('close', () => sockets.delete(socket)).on('error', () => {}));
    environment.dial(port).then(
      (far) => pipeline(socket, far, socket, () => {}),
      () => socket.destroy(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    close(): void {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { HarnessError } from '../../base/errors.ts';
import type { TargetEnvironment } from '../../runtime/runtime.ts';
import { StandIn, standInScript } from './stand-in.ts';

export interface ServedStdio {
  /** For the target to start, with any further arguments. It needs no program but `/bin/sh`. */
  readonly command: [shell: string, script: string];
  /** Ends every stand-in. */
  close(): Promise<void>;
}

/**
 * Serves a fake that the target starts as a program and talks to in lines, such as an ACP agent or an MCP server.
 * `onStart` runs each time that the target starts the command. `variables` names those to read from its environment.
 */
export async function serveStdio(
  environment: TargetEnvironment,
  onStart: (program: StandIn) => void,
  { variables = [] }: { variables?: readonly string[] } = {},
): Promise<ServedStdio> {
  const odd = variables.find((name) => !/^[A-Za-z_]\w*$/.test(name));
  if (odd !== undefined) throw new HarnessError(`A shell cannot read a variable named "${odd}".`);
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket.on('error', () => {}));
    StandIn.accept(socket, variables, onStart);
  });
  const close = async (): Promise<void> => {
    for (const socket of sockets) socket.destroy();
    await new Promise((resolve) => server.close(resolve));
  };
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    const { port } = server.address() as AddressInfo;
    const script = `${environment.paths.temp}/canary-stand-in-${port}.sh`;
    await environment.files.write(script, standInScript(await environment.exposeToShell({ port }), variables));
    return { command: ['/bin/sh', script], close };
  } catch (error) {
    await close();
    throw error;
  }
}

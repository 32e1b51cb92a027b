import http from 'node:http';
import https from 'node:https';
import Docker from 'dockerode';
import { optionsFor, reasonOf } from './connection.mjs';
import { ask, ENGINE_LIMIT_MS } from './deadline.ts';

/** Why the engine does not answer, or undefined when it does. */
export async function outageOf(address: string): Promise<string | undefined> {
  const options = optionsFor(address);
  // An engine that is shutting down still answers on the connections that it has, so this makes a new one.
  const agent = new (options.protocol === 'https' ? https : http).Agent({ keepAlive: false });
  return ask(new Docker({ ...options, agent } as Docker.DockerOptions), '/_ping', ENGINE_LIMIT_MS).then(
    () => undefined,
    (error: unknown) => `the container engine has stopped answering (${reasonOf(error)})`,
  );
}

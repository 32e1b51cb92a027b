import { connect } from 'node:net';
import type { Duplex, Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { HarnessError, messageOf } from '../../base/errors.ts';
import { within } from '../../base/wait.ts';
import { ENGINE_LIMIT_MS } from '../docker/deadline.ts';
import { ended, textOf } from '../output.ts';
import { Channels, splice } from './relay/channels.mjs';

export function sidecarStopped(said: string): string {
  return `the pod's sidecar has stopped${said ? ` (${said})` : ''}`;
}

/** The host's end of the one stream that joins it to the sidecar. */
export class RelayClient {
  /** Why the pod has ended, once it has. */
  lost: Promise<string> | undefined;
  /** Settles when the relay stops, which ends the whole pod. */
  readonly stopped: Promise<void>;
  readonly #channels: Channels;
  readonly #stdin: Writable;
  #markStopped = (): void => {};
  /** The only ports of this machine that the pod may reach, each with the number of its users. */
  readonly #fakes = new Map<number, number>();

  /** `onLost` gets the last words of a relay that ended unasked, and gives the reason. */
  constructor(
    stdin: Writable,
    { stdout, stderr }: { stdout: Readable; stderr: Readable },
    onLost: (said: string) => string | Promise<string> = sidecarStopped,
  ) {
    this.#stdin = stdin;
    this.#channels = new Channels(
      'host',
      (bytes) => stdin.writable && stdin.write(bytes),
      (channel, { port }) => {
        if (this.#fakes.get(port))
          splice(channel, connect({ port, host: '127.0.0.1', allowHalfOpen: true, noDelay: true }));
        else channel.destroy();
      },
    );
    const complaints = textOf(stderr, 2000);
    stdout.on('data', (bytes: Buffer) => this.#channels.receive(bytes));
    this.stopped = new Promise((resolve) => {
      this.#markStopped = resolve;
    });
    void ended(stdout).then(() => {
      if (!this.lost) this.stop(complaints.then((said) => onLost(said.trim())));
    });
  }

  /** Ends every call and channel, and tells the relay to end the pod. The first reason stands. */
  stop(reason: string | Promise<string>): void {
    if (this.lost) return;
    this.lost = Promise.resolve(reason);
    this.#channels.close();
    if (this.#stdin.writable) this.#stdin.end();
    this.#markStopped();
  }

  /** Calls a method of the sidecar, or of one of its environments. `what` completes "Could not". */
  async call<T>(what: string, request: { environment?: string; call: string; args?: unknown[] }): Promise<T> {
    try {
      const reply = await within(ENGINE_LIMIT_MS, text(this.#channels.open({ args: [], ...request }).end()));
      if (this.lost) throw new Error(await this.lost);
      const { value, error } = JSON.parse(reply);
      if (error) throw new Error(error);
      return value;
    } catch (error) {
      throw new HarnessError(`Could not ${what}: ${messageOf(error)}`);
    }
  }

  /** A pipe or connection that a call left with the sidecar. */
  take(number: number): Duplex {
    return this.#channels.open({ take: number });
  }

  /** Lets the pod reach a port of this machine's loopback, until the function returned is called. */
  allow(port: number): () => void {
    const add = (users: number): void => void this.#fakes.set(port, (this.#fakes.get(port) ?? 0) + users);
    add(1);
    return () => add(-1);
  }
}

import { EventEmitter, once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { WebSocket, WebSocketServer } from 'ws';
import { at, stringAt } from '../../base/json.ts';
import type { ScenarioContext } from '../../engine/scenario.ts';
import type { Entry } from '../../evidence/transcript.ts';
import { type ChatEvent, type Drift, describeMismatch, driftIn, EVENTS, parseFrame } from './protocol.ts';

export interface Tapped {
  frame: unknown;
  /** A request's or an answer's method. */
  method: string | undefined;
  entry: Entry;
}

/** Stands between a client and the gateway, so that checks see what really passed, whoever wrote the client. */
export class RecordingProxy extends EventEmitter<{ frame: [] }> {
  readonly url: string;
  /** Requests, answers, and the events that a backend relies on. */
  readonly frames: Tapped[] = [];
  readonly drifts: { drift: Drift; entry: Entry }[] = [];
  readonly #context: ScenarioContext;
  #holdAfter: string | undefined;
  #held: (() => void)[] | undefined;

  constructor(context: ScenarioContext, port: number) {
    super();
    this.#context = context;
    this.url = `ws://127.0.0.1:${port}`;
  }

  static async open(context: ScenarioContext, gatewayUrl: string): Promise<RecordingProxy> {
    const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
    await once(server, 'listening');
    const proxy = new RecordingProxy(context, (server.address() as AddressInfo).port);
    server.on('connection', (client) => proxy.#join(client, new WebSocket(gatewayUrl)));
    context.keep(proxy);
    context.defer(() => {
      for (const client of server.clients) client.terminate();
      server.close();
    });
    return proxy;
  }

  /** From the client's next request for this method until `release`, the client hears nothing from the gateway. */
  holdAfter(method: string): void {
    this.#holdAfter = method;
  }

  release(): void {
    const held = this.#held ?? [];
    this.#held = this.#holdAfter = undefined;
    for (const deliver of held) deliver();
  }

  /** The first frame that matches, whether it has passed or is still to come. */
  async next(matches: (tapped: Tapped) => boolean): Promise<Tapped> {
    for (;;) {
      const found = this.frames.find(matches);
      if (found) return found;
      await once(this, 'frame');
    }
  }

  /** The `chat` events of one run that fit their schema. */
  chatEventsOf(runId: string | undefined): (ChatEvent & { entry: Entry })[] {
    return this.frames.flatMap(({ frame, entry }) => {
      const event = at(frame, 'event') === 'chat' && EVENTS.chat.safeParse(at(frame, 'payload')).data;
      return event && event.runId === runId ? [{ ...event, entry }] : [];
    });
  }

  /** Both versions, if the last handshake was refused for its protocol version. */
  get protocolMismatch(): { text: string; proof: Entry[] } | undefined {
    const [request, answer] = this.frames.filter(({ method }) => method === 'connect').slice(-2);
    const text = describeMismatch(at(request?.frame, 'params'), at(answer?.frame, 'error'));
    return text && request && answer ? { text, proof: [request.entry, answer.entry] } : undefined;
  }

  #join(client: WebSocket, gateway: WebSocket): void {
    const methods = new Map<string, string | undefined>();
    const opened = once(gateway, 'open');
    opened.catch(() => {});
    const toClient = (deliver: () => void): void => void (this.#held ? this.#held.push(deliver) : deliver());

    client.on('message', (data, binary) => {
      const frame = parseFrame(String(data));
      const method = stringAt(frame, 'method');
      methods.set(stringAt(frame, 'id') ?? '', method);
      if (method && method === this.#holdAfter) this.#held ??= [];
      this.#note('to gateway', String(data), frame, method);
      opened.then(
        () => gateway.send(data, { binary }),
        () => {},
      );
    });
    gateway.on('message', (data, binary) => {
      const frame = parseFrame(String(data));
      const drift = driftIn(frame, (id) => methods.get(id));
      const event = stringAt(frame, 'event');
      toClient(() => client.send(data, { binary }));
      if (event && !drift && !Object.hasOwn(EVENTS, event)) return;
      const entry = this.#note(
        'from gateway',
        String(data),
        frame,
        event ? undefined : methods.get(stringAt(frame, 'id') ?? ''),
      );
      if (drift) this.drifts.push({ drift, entry });
    });
    // 1005 and 1006 say that no code came, and cannot be sent.
    gateway.on('close', (code, reason) =>
      toClient(() => ([1005, 1006].includes(code) ? client.terminate() : client.close(code, reason))),
    );
    client.on('close', () => gateway.terminate());
    for (const socket of [client, gateway]) socket.on('error', () => {});
  }

  #note(channel: string, text: string, frame: unknown, method: string | undefined): Entry {
    const entry = this.#context.transcript.add(channel, text);
    this.frames.push({ frame, method, entry });
    this.emit('frame');
    return entry;
  }
}

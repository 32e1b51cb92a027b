import { randomUUID } from 'node:crypto';
import { at } from '../../base/json.ts';
import { marker } from '../../base/marker.ts';
import { pollUntil } from '../../base/wait.ts';
import type { ScriptedModel, ScriptedTurn, Step } from '../../config/model-script.ts';
import type { Entry } from '../../evidence/transcript.ts';
import type { GatewayClient } from './client.ts';
import { type ChatEvent, type ChatMessage, EVENTS, isEnding } from './protocol.ts';
import type { RecordingProxy } from './recording-proxy.ts';

/** One `chat.send` with no backend in between, and every event that the gateway has sent for it so far. */
export class DirectRun {
  readonly id = randomUUID();
  readonly sessionKey: string;
  readonly turn: ScriptedTurn;
  /** Resolves at the first terminal event, and rejects if the connection closes first. */
  readonly ended: Promise<void>;
  readonly #client: GatewayClient;
  readonly #proxy: RecordingProxy;
  readonly #trigger = marker('task');

  /** `sessionKey` is in the form that events use. */
  constructor(client: GatewayClient, proxy: RecordingProxy, model: ScriptedModel, sessionKey: string, steps: Step[]) {
    this.#client = client;
    this.#proxy = proxy;
    this.sessionKey = sessionKey;
    this.turn = model.script(this.#trigger, steps);
    this.ended = new Promise((resolve, reject) => {
      client.on('chat', (event) => event.runId === this.id && isEnding(event) && resolve()).on('close', reject);
    });
    this.ended.catch(() => {});
  }

  /** Gives the run's status. Only the first call starts anything. */
  async send(): Promise<string> {
    const message = `(Request ${this.#trigger}) Go ahead.`;
    return (await this.#client.send({ sessionKey: this.sessionKey, message, idempotencyKey: this.id })).status;
  }

  /** A session stays busy for a moment after `final`. */
  async untilIdle(limitMs: number): Promise<void> {
    if (this.endings[0]?.state !== 'final') return;
    await pollUntil(async () => (await this.send()) !== 'in_flight', limitMs);
  }

  get events(): (ChatEvent & { entry: Entry })[] {
    return this.#proxy.chatEventsOf(this.id);
  }

  get endings(): (ChatEvent & { entry: Entry })[] {
    return this.events.filter(isEnding);
  }

  /** The assistant's `session.message` events, in the whole session. */
  get messages(): { message: ChatMessage; entry: Entry }[] {
    return this.#proxy.frames.flatMap(({ frame, entry }) => {
      const event =
        at(frame, 'event') === 'session.message' && EVENTS['session.message'].safeParse(at(frame, 'payload')).data;
      return event && event.sessionKey === this.sessionKey && event.message.role === 'assistant'
        ? [{ message: event.message, entry }]
        : [];
    });
  }
}

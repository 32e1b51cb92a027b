// The part of the gateway's protocol that a backend relies on. Unknown keys are allowed: every release adds some.
import * as z from 'zod';
import { at, show, stringAt } from '../../base/json.ts';

/** The April 2026 releases speak 3, and later ones 4. */
export const PROTOCOLS = { min: 3, max: 4 };

const block = z.looseObject({ type: z.string(), text: z.string().optional() });
const message = z.looseObject({
  role: z.string(),
  content: z.union([z.string(), z.array(block)]).optional(),
  stopReason: z.string().optional(),
  errorMessage: z.string().optional(),
});

const refusal = z.looseObject({ code: z.string(), message: z.string() });
const frameSchema = z.discriminatedUnion('type', [
  z.looseObject({ type: z.literal('event'), event: z.string() }),
  z.discriminatedUnion('ok', [
    z.looseObject({ type: z.literal('res'), id: z.string(), ok: z.literal(true) }),
    z.looseObject({ type: z.literal('res'), id: z.string(), ok: z.literal(false), error: refusal }),
  ]),
]);

export const EVENTS = {
  'connect.challenge': z.looseObject({ nonce: z.string() }),
  chat: z.looseObject({
    runId: z.string(),
    sessionKey: z.string(),
    state: z.enum(['status', 'delta', 'final', 'aborted', 'error']),
    message: message.optional(),
    stopReason: z.string().optional(),
    errorMessage: z.string().optional(),
  }),
  'session.message': z.looseObject({ sessionKey: z.string(), messageId: z.string().optional(), message }),
};

const ANSWERS = {
  connect: z.looseObject({
    type: z.literal('hello-ok'),
    protocol: z.int(),
    server: z.looseObject({ version: z.string() }),
    auth: z.looseObject({ scopes: z.array(z.string()) }).optional(),
  }),
  'chat.send': z.looseObject({ runId: z.string(), status: z.string() }),
  'chat.abort': z.looseObject({ aborted: z.boolean() }),
  'chat.history': z.looseObject({ messages: z.array(message) }),
  'sessions.messages.subscribe': z.looseObject({ key: z.string() }),
};

export type Method = keyof typeof ANSWERS;
export type Answer<M extends Method> = z.output<(typeof ANSWERS)[M]>;
export type ChatEvent = z.output<typeof EVENTS.chat>;
export type SessionMessageEvent = z.output<(typeof EVENTS)['session.message']>;
export type ChatMessage = z.output<typeof message>;

export interface Attachment {
  type: 'image' | 'file';
  mimeType: string;
  fileName?: string;
  /** Base64. */
  content: string;
}

/** A frame that no longer fits. */
export class Drift extends Error {
  override readonly name = 'Drift';
  /** Such as `payload.message.role`. */
  readonly field: string;
  readonly frame: unknown;

  constructor(what: string, frame: unknown, [issue]: z.core.$ZodIssue[], within: string[] = []) {
    const path = [...within, ...(issue?.path ?? []).map(String)];
    const found = path.reduce<unknown>(
      (value, key) => (Array.isArray(value) ? value[Number(key)] : at(value, key)),
      frame,
    );
    const field = path.join('.') || 'the whole frame';
    super(`Drift in ${what}: ${field} is ${show(found, 80)} (${issue?.message}).`);
    this.field = field;
    this.frame = frame;
  }

  /** Whether a run can no longer be followed. A state that is merely new may be skipped: an ending can still come. */
  concerns(runId: string): boolean {
    const isNewState = this.field === 'payload.state' && stringAt(this.frame, 'payload', 'state') !== undefined;
    const run = stringAt(this.frame, 'payload', 'runId') ?? runId;
    return stringAt(this.frame, 'event') === 'chat' && run === runId && !isNewState;
  }
}

/** How a frame from the gateway has drifted, if it has. `methodOf` names the request that has an id. */
export function driftIn(frame: unknown, methodOf: (id: string) => string | undefined): Drift | undefined {
  const envelope = frameSchema.safeParse(frame);
  if (!envelope.success) return new Drift('a frame', frame, envelope.error.issues);
  const { data } = envelope;
  if (data.type === 'res' && !data.ok) return undefined;
  const name = data.type === 'event' ? data.event : (methodOf(data.id) ?? '');
  const schemas: Record<string, z.ZodType> = data.type === 'event' ? EVENTS : ANSWERS;
  const issues = Object.hasOwn(schemas, name) && schemas[name]?.safeParse(data.payload).error?.issues;
  const what = data.type === 'event' ? `the ${name} event` : `the answer to ${name}`;
  return issues ? new Drift(what, frame, issues, ['payload']) : undefined;
}

/** For a `connect` that was refused for its protocol version: both versions. The gateway's own message names neither. */
export function describeMismatch(params: unknown, error: unknown): string | undefined {
  const spoken = at(error, 'details', 'expectedProtocol');
  if (spoken === undefined && !/protocol mismatch/i.test(stringAt(error, 'message') ?? '')) return undefined;
  const offered = [...new Set([at(params, 'minProtocol'), at(params, 'maxProtocol')])].map((each) => show(each));
  const gateway = spoken === undefined ? 'does not say which it speaks' : `speaks ${show(spoken)}`;
  return `offers protocol ${offered.join(' to ')}, and the gateway ${gateway}`;
}

/** Text that is not JSON stays text, which then fits no schema. */
export function parseFrame(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export function textOf({ content = [] }: Partial<ChatMessage> = {}): string {
  if (typeof content === 'string') return content;
  return content.flatMap((each) => (each.type === 'text' && each.text) || []).join('\n');
}

export function isEnding({ state }: ChatEvent): boolean {
  return state === 'final' || state === 'aborted' || state === 'error';
}

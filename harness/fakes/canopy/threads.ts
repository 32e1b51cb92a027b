import type { Message } from './records.ts';

/** A reply moves its parent to the end of the channel, at most once in this time. */
const RESURFACE_MS = 6 * 3_600_000;

export function rootOf(message: Message, all: readonly Message[]): Message {
  const parent = all.find(
    ({ id, channel_id }) => id === message.parent_message_id && channel_id === message.channel_id,
  );
  return parent ? rootOf(parent, all) : message;
}

/** A channel's messages as a node lists them: by last activity, with each reply at its parent's. */
export function inListOrder(messages: readonly Message[]): Message[] {
  const position = new Map(messages.map(({ id }, index) => [id, index]));
  const resurfacedAt = new Map<string, number>();
  for (const [index, { parent_message_id: parent, created_at }] of messages.entries()) {
    const at = Date.parse(created_at);
    if (!parent || !position.has(parent) || at - (resurfacedAt.get(parent) ?? -Infinity) <= RESURFACE_MS) continue;
    resurfacedAt.set(parent, at);
    position.set(parent, index);
  }
  const placeOf = ({ id, parent_message_id }: Message): number => position.get(parent_message_id ?? id) ?? -1;
  return messages.toSorted((a, b) => placeOf(a) - placeOf(b));
}

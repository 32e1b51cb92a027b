import type { Frame } from '../../acp.ts';
import { updateKind, updateOf } from '../../experimental/acp.ts';
import { at, listAt, stringAt } from '../../experimental/layer.ts';

export interface Message {
  id: string | undefined;
  role: 'user' | 'agent';
  text: string;
  /** The update that created it. */
  frame: Frame;
}

/** The messages that these updates build, in order. A chunk adds to its message, and `content` replaces all of it. */
export function messagesIn(frames: readonly Frame[]): Message[] {
  const messages = new Map<string, Message>();
  for (const frame of frames) {
    const [, role, chunk] = /^(user|agent)_message(_chunk)?$/.exec(updateKind(frame) ?? '') ?? [];
    if (role !== 'user' && role !== 'agent') continue;
    const update = updateOf(frame);
    const id = stringAt(update, 'messageId');
    const message = messages.get(`${role} ${id}`) ?? { id, role, text: '', frame };
    messages.set(`${role} ${id}`, message);
    if (chunk) message.text += textOf(at(update, 'content'));
    else if (at(update, 'content') !== undefined) message.text = listAt(update, 'content').map(textOf).join('');
  }
  return [...messages.values()];
}

export function textFrom(role: Message['role'], frames: readonly Frame[]): string {
  return messagesIn(frames)
    .filter((message) => message.role === role)
    .map(({ text }) => text)
    .join('');
}

export function stateOf(frame: Frame): string | undefined {
  return updateKind(frame) === 'state_update' ? stringAt(updateOf(frame), 'state') : undefined;
}

function textOf(block: unknown): string {
  return stringAt(block, 'text') ?? '';
}

import { stringAt } from '../../base/json.ts';
import type { Channel, Message } from './records.ts';
import { type Answer, type Call, limitOf, NOT_FOUND, ok, type Route, refuse, SERVER_ERROR } from './route.ts';
import { inListOrder } from './threads.ts';

const MAX_CONTENT = 50_000;
const ID = /^[\w-]{1,100}$/;

/** A channel that the caller is not in looks like one that does not exist. */
function joined({ node, caller }: Call, id = ''): Channel | undefined {
  const channel = node.channels.get(id);
  return channel?.members.has(caller.id) ? channel : undefined;
}

function messagesIn({ node }: Call, channel: Channel): Message[] {
  return node.messages.filter(({ channel_id }) => channel_id === channel.id);
}

/** A node keeps a message's time in whole seconds of UTC, and reads it back with no zone. */
function asStored(message: Message): Message {
  return { ...message, created_at: message.created_at.slice(0, 19) };
}

function list(call: Call): Answer {
  if (call.faults.has('channel-error')) return SERVER_ERROR;
  if (call.faults.has('quarantined')) return refuse(403, 'Channel access blocked', { reason: 'governance_denied' });
  const channel = joined(call, call.params[0]);
  if (!channel) return NOT_FOUND;
  const all = inListOrder(messagesIn(call, channel));
  const end = all.findIndex(({ id }) => id === call.query.get('before'));
  const recent = all.slice(0, end < 0 ? undefined : end).slice(-limitOf(call.query));
  const isMissingParent = (message: Message): boolean =>
    !recent.includes(message) && recent.some((reply) => reply.parent_message_id === message.id);
  const messages = [...recent, ...all.filter(isMissingParent)].map(asStored);
  return ok({ messages, channel_id: channel.id, count: messages.length });
}

function show(call: Call): Answer {
  const channel = joined(call, call.params[0]);
  const message = channel && messagesIn(call, channel).find(({ id }) => id === call.params[1]);
  return message ? ok({ message: asStored(message) }) : NOT_FOUND;
}

function post(call: Call): Answer {
  const { node, caller, body } = call;
  const [channelId, content] = [stringAt(body, 'channel_id'), stringAt(body, 'content')?.trim()];
  if (!channelId || !content) return refuse(400, 'channel_id and content are required');
  if ([...content].length > MAX_CONTENT) return refuse(400, `content is longer than ${MAX_CONTENT} characters`);
  const parentId = stringAt(body, 'parent_message_id') || null;
  if (!ID.test(channelId) || (parentId && !ID.test(parentId))) return refuse(400, 'An id has an invalid format');
  const channel = joined(call, channelId);
  if (!channel) return NOT_FOUND;
  // Canopy's API reference names `reply_to`, but its server ignores that and makes the message a top-level one.
  const posted = node.post(caller, channel, content, parentId);
  const { username: _username, display_name: _displayName, ...message } = posted;
  return { status: 201, body: { success: true, message } };
}

export const channelRoutes: Route[] = [
  { method: 'GET', path: /^\/channels\/([^/]+)\/messages$/, answer: list },
  { method: 'GET', path: /^\/channels\/([^/]+)\/messages\/([^/]+)$/, answer: show },
  { method: 'POST', path: /^\/channels\/messages$/, needs: 'write_feed', demandsJson: true, answer: post },
];

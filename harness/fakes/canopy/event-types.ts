/** What an agent's feed carries when nothing else is asked for. */
export const DEFAULT_TYPES: readonly string[] = [
  'attachment.available',
  'dm.message.created',
  'dm.message.deleted',
  'dm.message.edited',
  'inbox.item.created',
  'inbox.item.updated',
  'mention.acknowledged',
  'mention.created',
];

/** The agent feed withholds these from a key that lacks `read_messages`. */
export const MESSAGE_TYPES: readonly string[] = [
  'attachment.available',
  'channel.message.created',
  'channel.message.deleted',
  'channel.message.edited',
  'dm.message.created',
  'dm.message.deleted',
  'dm.message.edited',
];

export const SUPPORTED_TYPES: readonly string[] = [
  ...new Set([...DEFAULT_TYPES, ...MESSAGE_TYPES, 'channel.message.read', 'channel.state.updated', 'dm.message.read']),
].sort();

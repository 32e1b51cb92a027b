// What OpenAB does about the people and the other bots around it.
import { objectAt, parseJson } from '../../../harness/base/json.ts';
import type { DeclaredFeatures } from '../../../harness/config/gateway-features.ts';
import type { SenderContext } from '../../../harness/config/people-features.ts';

const SINCE_0_9 = { versions: '>=0.9.0' };

export const peopleFeatures: DeclaredFeatures = {
  userList: { settings: (allowed_users) => ({ discord: { allowed_users } }) },
  openAccess: { settings: { discord: { allow_all_users: true, allowed_users: [] } } },
  senderContext: { read: readSender },
  messageIds: SINCE_0_9,
  rawMentions: {},
  roleTriggers: { ...SINCE_0_9, settings: (allowed_role_ids) => ({ discord: { allowed_role_ids } }) },
  answerMentions: SINCE_0_9,
  reactionPrompts: { ...SINCE_0_9, settings: (mapping) => ({ reactions: { mapping } }) },
  directMessages: { settings: { discord: { allow_dm: true } } },
  followUps: {
    ...SINCE_0_9,
    // `alone` is the documented default, so it is left to the gateway.
    settings: (mode) =>
      mode === 'alone' ? {} : { discord: { allow_user_messages: mode === 'always' ? 'involved' : 'mentions' } },
  },

  images: {},
  imageWarnings: SINCE_0_9,
  textFiles: {},
  videoLinks: SINCE_0_9,
  speechToText: { settings: ({ url, key }) => ({ stt: { enabled: true, base_url: url, api_key: key } }) },

  commandCleanup: SINCE_0_9,
  resetCommand: { command: 'reset' },
  exportCommand: { ...SINCE_0_9, command: 'export-thread', whole: { all: true } },
  loginCommand: { ...SINCE_0_9, command: 'auth', variable: 'OPENAB_AGENT_AUTH_COMMAND' },

  botMessages: { settings: (allow_bot_messages) => ({ discord: { allow_bot_messages } }) },
  trustedBots: { settings: (trusted_bot_ids) => ({ discord: { trusted_bot_ids } }) },
  trustedMentions: SINCE_0_9,
  involvementGate: SINCE_0_9,
  threadRace: {},
  noStreamingWithBots: {},
  finalAnswerOnly: SINCE_0_9,
  longHandOffs: SINCE_0_9,
  botTurnLimit: {
    ...SINCE_0_9,
    settings: (max_bot_turns) => ({ discord: { max_bot_turns } }),
    notice: /bot turn limit reached/i,
  },
};

function readSender(prompt: string): SenderContext | undefined {
  const sender = objectAt(parseJson(/^<sender_context>\n(.*)\n<\/sender_context>$/m.exec(prompt)?.[1] ?? ''));
  return (
    sender && {
      senderId: sender.sender_id,
      senderName: sender.sender_name,
      displayName: sender.display_name,
      isBot: sender.is_bot,
      channelId: sender.channel_id,
      threadId: sender.thread_id,
      messageId: sender.message_id,
      receiverId: sender.receiver_id,
    }
  );
}

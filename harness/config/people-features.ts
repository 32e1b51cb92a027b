// The features of a chat gateway that concern the people and the other bots around it.
import type { GatewaySettings, Plain } from './gateway-features.ts';

/** What a prompt says about its message. A field that is left out is not judged. */
export interface SenderContext {
  senderId?: unknown;
  senderName?: unknown;
  /** The server's nickname, else the account's display name, else the user name. */
  displayName?: unknown;
  isBot?: unknown;
  /** In a thread, its parent. */
  channelId?: unknown;
  /** Undefined in a direct message. */
  threadId?: unknown;
  messageId?: unknown;
  /** The bot's own id. */
  receiverId?: unknown;
}

/**
 * Which messages without a mention it answers, in a thread that it has started or written in: all of them, those in a
 * thread where no other bot has written, or none.
 */
export type FollowUps = 'always' | 'alone' | 'never';

export interface PeopleFeatures {
  /** It serves these users, and no others. */
  userList: { settings(ids: string[]): GatewaySettings };
  /** With these settings, it serves every user. */
  openAccess: { settings: GatewaySettings };
  /** Each prompt says who wrote the message, and where. `read` gives undefined for a prompt that does not. */
  senderContext: { read(prompt: string): SenderContext | undefined };
  /** The sender's context also has the ids of the message and of the bot. */
  messageIds: Plain;
  /** It takes its own mention out of a prompt, and leaves those of other users as `<@id>`. */
  rawMentions: Plain;
  /** A mention of one of these roles counts as a mention of the bot. */
  roleTriggers: { settings(ids: string[]): GatewaySettings };
  /** A user or role that the agent mentions is notified. */
  answerMentions: Plain;
  /** A reaction with one of these emoji prompts the agent with its text. */
  reactionPrompts: { settings(texts: Record<string, string>): GatewaySettings };
  /** With these settings, and only then, it answers direct messages. */
  directMessages: { settings: GatewaySettings };
  followUps: { settings(mode: FollowUps): GatewaySettings };

  /** It gives the agent an attached image as an image block. It may scale it and change its format. */
  images: Plain;
  /** It gives the agent no image that it could not download or decode, and names the file in the thread. */
  imageWarnings: Plain;
  /** It gives the agent the contents of an attached text file. */
  textFiles: Plain;
  /** It gives the agent the link of an attached video. */
  videoLinks: Plain;
  /** It has voice notes transcribed at `<url>/audio/transcriptions`, as by OpenAI's API. */
  speechToText: { settings(api: { url: string; key: string }): GatewaySettings };

  /** At its start, it removes the server's own copies of its global commands. */
  commandCleanup: Plain;
  /** A slash command ends the thread's session for good, and its running turn. */
  resetCommand: { command: string };
  /** A slash command gives its user the thread as a text file. `whole` are the options that ask for all of it. */
  exportCommand: { command: string; whole: Record<string, string | number | boolean> };
  /** In a direct message, a slash command runs the shell command in `variable`, and relays its link and its result. */
  loginCommand: { command: string; variable: string };

  /** It answers other bots only with these settings: when they mention it, or whenever they write in its thread. */
  botMessages: { settings(mode: 'mentions' | 'all'): GatewaySettings };
  /** It answers no bots but these. */
  trustedBots: { settings(ids: string[]): GatewaySettings };
  /** It answers a trusted bot's mention in any thread, even where it otherwise ignores bots. */
  trustedMentions: Plain;
  /** Only a person or a trusted bot can bring it into a thread. */
  involvementGate: Plain;
  /** When another bot has started the thread on a message first, it answers in that thread. */
  threadRace: Plain;
  /** It edits no reply in a thread where another bot has written. */
  noStreamingWithBots: Plain;
  /** In such a thread, it posts only what the agent said after its last tool call. */
  finalAnswerOnly: Plain;
  /** Where it splits an answer that mentions another bot, that bot gets every piece. */
  longHandOffs: Plain;
  /**
   * It answers no bot once a thread has this many messages of bots, its own included, since a person last wrote there.
   * One message that matches `notice` then says so.
   */
  botTurnLimit: { settings(messages: number): GatewaySettings; notice: RegExp };
}

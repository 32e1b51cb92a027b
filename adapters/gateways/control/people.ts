// What the control bridge does about the people and the other bots around it.
import { objectAt, parseJson } from '../../../harness/base/json.ts';
import type { DeclaredFeatures } from '../../../harness/config/gateway-features.ts';

export const peopleFeatures: DeclaredFeatures = {
  userList: { settings: (users) => ({ users }) },
  openAccess: { settings: { servesAll: true } },
  senderContext: { read: (prompt) => objectAt(parseJson(/^Sender: (.*)$/m.exec(prompt)?.[1] ?? '')) },
  messageIds: {},
  rawMentions: {},
  roleTriggers: { settings: (roles) => ({ roles }) },
  answerMentions: {},
  reactionPrompts: { settings: (reactions) => ({ reactions }) },
  directMessages: { settings: { direct: true } },
  followUps: { settings: (followUps) => ({ followUps }) },
  images: {},
  imageWarnings: {},
  textFiles: {},
  videoLinks: {},
  speechToText: { settings: (speech) => ({ speech }) },
  commandCleanup: {},
  resetCommand: { command: 'reset' },
  exportCommand: { command: 'export', whole: {} },
  loginCommand: { command: 'login', variable: 'BRIDGE_LOGIN_COMMAND' },
  botMessages: { settings: (answer) => ({ bots: { answer } }) },
  trustedBots: { settings: (trusted) => ({ bots: { trusted } }) },
  trustedMentions: {},
  involvementGate: {},
  threadRace: {},
  noStreamingWithBots: {},
  finalAnswerOnly: {},
  longHandOffs: {},
  botTurnLimit: { settings: (turns) => ({ bots: { turns } }), notice: /reached their limit/ },
};

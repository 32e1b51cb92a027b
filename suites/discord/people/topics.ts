import { attachments } from './attachments.ts';
import { botMessages } from './bot-messages.ts';
import { commands } from './commands.ts';
import { direct } from './direct.ts';
import { followUps } from './follow-ups.ts';
import { login } from './login.ts';
import { mentions } from './mentions.ts';
import { resets } from './reset.ts';
import { sender } from './sender.ts';
import { turnLimit } from './turn-limit.ts';
import { twoBots } from './two-bots.ts';

export const peopleTopics = [
  sender,
  mentions,
  attachments,
  direct,
  commands,
  login,
  resets,
  followUps,
  botMessages,
  turnLimit,
  twoBots,
] as const;

// The rule and the ground of each check on what people and other bots do.
import type { Ground } from '../../../index.ts';
import { breaks, practice } from '../../sources.ts';

export const rules = {
  'sender.context': 'The agent is told the right sender, channel, thread and message, also in a direct message.',
  'access.everyone': 'Set to, the bot serves every user, and still keeps to its channels.',
  'mention.addressed': "Each form of the bot's mention is answered, and a mention of someone else is not.",
  'mention.long': 'A long multi-byte mention gets a thread, and reaches the agent whole.',
  'mention.text': "A prompt keeps the mentions of other users, and loses the bot's own.",
  'mention.role': 'A mention of a configured role calls the bot, and one of another role does not.',
  'mention.reaction': "An allowed user's configured reaction prompts the thread's session, and no other does.",
  'reply.pings': 'A user, bot or role that the agent mentions is notified.',
  'reply.everyone': "An agent's `@everyone` or `@here` notifies nobody.",

  'attachment.image': 'Attached images reach the agent whole, in their shape and order, labelled with their format.',
  'attachment.text': 'Attached text files reach the agent with their names and exact contents.',
  'attachment.alone': 'A mention with a file and no text is answered.',
  'attachment.voice': "A voice note's bytes reach the speech service, and its transcript the thread's session.",
  'attachment.video': "An attached video's signed link reaches the agent.",
  'attachment.unreadable':
    'An expired or broken image is named in the thread and kept from the agent, which gets the rest.',

  'dm.answered': 'Direct messages are answered in place, with one session for each person.',
  'dm.other-user': 'The direct message of a user who is not on the allow-list is ignored.',
  'dm.off': 'Direct messages are ignored by default.',

  'commands.registered': 'The command picker lists each command once, also where an earlier release left copies.',
  'commands.answered': 'Every registered command is answered in time in a thread that has no session.',
  'commands.export': 'The export of a long thread has each message once and in order, and is refused to a stranger.',
  'commands.login': 'The login command runs only in private for an allowed user, and shows its link, code and result.',
  'reset.fresh': "`/reset` ends the thread's session and its process, also across a restart, and no other thread's.",
  'reset.mid-turn': '`/reset` stops a running turn, and the next message gets a new session.',
  'reset.other-user': 'The `/reset` of a user who is not on the allow-list changes nothing.',

  'follow-up.alone':
    'The bot needs no mention in a thread where it is the only bot, and one beside another, also after a restart.',
  'follow-up.always': 'Set to, the bot needs no mention beside another bot, in the threads that it has a part in.',
  'follow-up.never': 'Set to, the bot needs a mention even in its own thread.',

  'bots.ignored': 'Other bots are ignored by default.',
  'bots.mentions': "Set to, the bot answers another bot's mention, and the agent is told that a bot wrote it.",
  'bots.own-messages': "The bot's own answer never comes back as a prompt.",
  'bots.all': 'Set to, the bot answers all that another bot writes in its threads, and nothing elsewhere.',
  'bots.trusted': 'With a list of trusted bots, no other bot reaches the agent.',
  'bots.trusted-mention': "A trusted bot's mention is answered even where bots are otherwise ignored.",
  'bots.involvement': 'An untrusted bot cannot call the bot into a thread.',
  'bots.no-streaming': 'No reply is edited in a thread where another bot has written.',
  'bots.final-answer':
    "Beside another bot, the reply is the agent's last answer, without its remarks before a tool call.",
  'bots.turn-limit': "Bots' messages past a thread's limit are ignored until a person writes there.",
  'bots.limit-notice': 'A thread gets one notice of the turn limit, and only from a bot that has a part in it.',
  'bots.high-limit': 'No fixed cap stops the bots before a high configured limit.',
  'bots.race': 'Two bots that race to start the thread on one message both answer in it.',
  'bots.hand-off': "An answer that mentions another bot reaches that bot's agent whole.",
  'bots.loop': 'Two agents that keep mentioning each other are stopped at the turn limit, with one notice.',
} as const;

const UNASKED = practice('The agent works, and is paid for, on messages that were not meant for it.');
const STRANGERS = practice("Someone whom the operator has ruled out can use the agent's rights.");
const BLIND = practice('The agent answers without what the user sent.');
const RUNAWAY = practice('Bots answer each other without end, and each turn is paid for.');
const STALLED = practice('Work that one bot hands to another stops, and nobody is told.');

export const grounds = {
  'sender.context': practice('The agent takes one person for another, or sends its files to the wrong place.'),
  'access.everyone': practice('A bot that was opened to the whole server answers nobody, or answers everywhere.'),
  'mention.addressed': UNASKED,
  'mention.long': breaks('Discord', 'It refuses a thread whose name has over 100 characters.'),
  'mention.text': practice('The agent cannot address the person or bot that it was told about.'),
  'mention.role': UNASKED,
  'mention.reaction': practice("A user's approval is lost, or a stranger's is taken."),
  'reply.pings': breaks('Discord', 'It notifies nobody of a mention that is edited into a message.'),
  'reply.everyone': practice('Any text that the agent repeats can ping every member of the server.'),
  'attachment.image': BLIND,
  'attachment.text': BLIND,
  'attachment.alone': breaks('Discord', 'It refuses a thread with an empty name, so the user gets no answer.'),
  'attachment.voice': BLIND,
  'attachment.video': BLIND,
  'attachment.unreadable': practice("A provider refuses a broken image, which then stays in the session's history."),
  'dm.answered': practice("A private message gets no answer, or is seen in another person's session."),
  'dm.other-user': STRANGERS,
  'dm.off': practice('The agent works where the operator cannot see it.'),
  'commands.registered': breaks('Discord', "It lists a global command and the server's copy side by side."),
  'commands.answered': breaks('Discord', 'It shows "The application did not respond" after 3 seconds.'),
  'commands.export': practice('The user keeps a record that is silently incomplete.'),
  'commands.login': practice("The operator cannot log the agent in, or someone else's account gets logged in."),
  'reset.fresh': practice('The user is told of a fresh start, and the old conversation goes on.'),
  'reset.mid-turn': practice('The user cannot get a stuck thread back.'),
  'reset.other-user': practice("Anyone on the server can wipe another's conversation."),
  'follow-up.alone': practice('Every bot in a thread answers each message, or a lone bot stops answering.'),
  'follow-up.always': UNASKED,
  'follow-up.never': UNASKED,
  'bots.ignored': STRANGERS,
  'bots.mentions': STALLED,
  'bots.own-messages': RUNAWAY,
  'bots.all': STALLED,
  'bots.trusted': STRANGERS,
  'bots.trusted-mention': STALLED,
  'bots.involvement': practice('One bot can start sessions of the others in any thread, with no person asking.'),
  'bots.no-streaming': practice('Other bots hear only the first text of a message, and so act on a placeholder.'),
  'bots.final-answer': practice('Other bots take a passing remark for the answer, and act on it.'),
  'bots.turn-limit': RUNAWAY,
  'bots.limit-notice': practice(
    'Users cannot tell why the bots went quiet, or get a notice from every bot on the server.',
  ),
  'bots.high-limit': STALLED,
  'bots.race': breaks('Discord', 'It allows one thread on a message, and refuses the slower bot.'),
  'bots.hand-off': STALLED,
  'bots.loop': RUNAWAY,
} satisfies Record<keyof typeof rules, Ground>;

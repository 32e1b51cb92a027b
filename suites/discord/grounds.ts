import type { Ground } from '../../index.ts';
import { breaks, openabGuide, practice } from '../sources.ts';
import { grounds as peopleGrounds } from './people/rules.ts';
import { grounds as scriptedGrounds } from './scripted-rules.ts';

const END_TO_END = openabGuide('Layer 5, Pass Criteria');

export const grounds = {
  'gateway.ready': openabGuide('Layer 5, Discord Gateway E2E'),
  'mention.one-thread': END_TO_END,
  'mention.one-reply': END_TO_END,
  'thread.remembers': END_TO_END,
  'thread.expected-session': END_TO_END,
  'token.hidden': practice('Anyone who can prompt the agent can ask it for the token, and then act as the bot.'),
  'models.menu': breaks('Discord', 'It refuses an answer that is late or over its limits, so the user gets no menu.'),
  'models.pick': practice('The user is told of a switch, and is still answered by the old model.'),
  'thread.tool': END_TO_END,
  'thread.cancel': END_TO_END,
  'thread.after-cancel': END_TO_END,
  'thread.provider-error': END_TO_END,
  'thread.agent-crash': END_TO_END,
  'reply.long': breaks(
    'Discord',
    'It refuses a message of over 2,000 characters, and a bad split loses or repeats text.',
  ),
  'reply.rate-limited': END_TO_END,
  'reply.after-reconnect': END_TO_END,
  'access.other-user': practice("Anyone on the server can run commands with the agent's rights."),
  'access.other-channel': practice('The agent works, and shows its results, where the operator has ruled that out.'),
  'threads.separate': practice("One thread's users see another's conversation."),
  'restart.clean': END_TO_END,
  'restart.killed': practice('After a crash or an out-of-memory kill, each open thread loses its conversation.'),
  'gateway.stops': openabGuide('Clean Up'),
  'gateway.requests': breaks('Discord', 'A message, reaction or command that it refuses never reaches the user.'),
  'log.regression': END_TO_END,
  'log.clean': openabGuide('Layer 5, Pass Criteria', 'Under Prerequisites, it keeps tokens out of logs.'),
  ...scriptedGrounds,
  ...peopleGrounds,
} satisfies Record<string, Ground>;

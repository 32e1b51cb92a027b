import { fileURLToPath } from 'node:url';
import { defineLayer } from '../../index.ts';
import { grounds } from './grounds.ts';
import { rules as peopleRules } from './people/rules.ts';
import { rules as scriptedRules } from './scripted-rules.ts';

export const discord = defineLayer({
  id: 'discord',
  title: 'Discord gateway E2E',
  typicalSeconds: 80,
  side: 'gateway',
  file: fileURLToPath(new URL('discord.test.ts', import.meta.url)),
  grounds,
  checks: {
    'gateway.ready': 'Started by its stock command, the gateway connects to Discord and says so.',

    'mention.one-thread': 'A mention starts exactly one thread, on that message.',
    'mention.one-reply': 'A mention gets exactly one reply, in its thread, from exactly one prompt.',
    'thread.remembers': 'A second message in the thread is answered in the same session, which remembers the first.',
    'thread.expected-session': "The thread's session has the expected agent, model and mode.",
    'token.hidden': "The bot token is not in the agent's environment, arguments, prompts or model requests.",

    'models.menu': "`/models` answers within Discord's limits, with a menu that offers the agent's model.",
    'models.pick': 'The model picked in `/models` is the one in the next model request.',
    'thread.tool':
      'A tool call changes the workspace, with the gateway approving it if asked, and the turn is answered.',

    'thread.cancel': '`/cancel` ends a running turn as cancelled, and its model request is dropped.',
    'thread.after-cancel': 'The message after a cancelled turn gets its own answer.',
    'thread.provider-error': "A provider's error reaches the user as an error.",
    'thread.agent-crash': 'When the agent dies in a turn, the user sees an error, not an answer that looks complete.',

    'reply.long': 'Each line of a long multi-byte reply arrives once, whole and in order.',
    'reply.rate-limited': 'A reply that meets a 429 still arrives, once.',
    'reply.after-reconnect': 'A message sent while the gateway reconnects is answered once, and no earlier one again.',

    'access.other-user': 'A user who is not on the allow-list is ignored, in the channel and in a thread.',
    'access.other-channel': 'A mention in a channel that is not on the allow-list is ignored.',
    'threads.separate': 'Two threads that run at once share neither replies nor a session.',

    'restart.clean': 'After a clean restart, the thread gets the same session through `session/load`.',
    'restart.killed': 'After SIGKILL and a new start, the thread gets the same session through `session/load`.',
    'gateway.stops': 'Asked to stop, the gateway exits, and nothing answers with its token afterwards.',

    'gateway.requests': 'Discord refuses none of the requests that the gateway makes.',
    'log.regression': "The gateway's log does not show the regression that the config names.",
    'log.clean': "The gateway's log has no error that the canary did not provoke, and never the bot token.",

    ...scriptedRules,
    ...peopleRules,
  },
});

export type DiscordCheck = keyof typeof discord.checks;
export const { blockedBy, defineScenario, defineTopic, step, stop } = discord;

// The slash command that ends a thread's session.
import type { Person } from '../../../discord.ts';
import { defineTopic } from '../layer.ts';
import { type Dialogue, dialogues } from './dialogue.ts';
import { Exchange } from './exchange.ts';
import { peopleGateway } from './gateways.ts';

function reset(dialogue: Dialogue, { place }: Exchange, who: Person = dialogue.person): Promise<unknown> {
  return dialogue.command(who, place, dialogue.gateway.features.require('resetCommand').command);
}

/** Writes in the thread of `earlier`, and expects that session or a new one. */
async function goOn(dialogue: Dialogue, earlier: Exchange, session: 'same' | 'new', what: string): Promise<void> {
  const later = await dialogue.answered(what, (text) => dialogue.person.mention(text, { in: earlier.place }));
  if (!later.prompt || (later.prompt.session === earlier.prompt?.session) === (session === 'same')) return;
  dialogue.expect(() => [later.finding(`went to ${session === 'same' ? 'a new' : 'the old'} session.`)]);
}

export const resets = defineTopic(
  dialogues({
    'reset.fresh': {
      on: peopleGateway,
      needs: ['resetCommand'],
      passes: 'A reset ended the session and its process, for good, and left another thread alone.',
      advice: "End the thread's agent, and remove its session id from memory and from disk.",
      async run(dialogue) {
        const { gateway } = dialogue;
        const [live, bystander, saved] = [await dialogue.open(), await dialogue.open(), await dialogue.open()];
        await reset(dialogue, live);
        await goOn(dialogue, live, 'new', 'The message after a reset');
        await goOn(dialogue, bystander, 'same', 'A message in another thread');
        const process = live.prompt?.process;
        const isOwn = process !== bystander.prompt?.process;
        if (isOwn && !(await gateway.soon(() => !process?.running))) {
          gateway.context.timedOut();
          dialogue.expect(() => [{ text: "The old session's agent kept running after a reset.", proof: live.proof }]);
        }
        await reset(dialogue, saved);
        await dialogue.restart();
        await goOn(dialogue, saved, 'new', 'The message after a reset and a restart');
        await reset(dialogue, bystander);
        await goOn(dialogue, bystander, 'new', 'The message after a restart and a reset');
      },
    },

    'reset.mid-turn': {
      on: peopleGateway,
      needs: ['resetCommand'],
      passes: 'A reset stopped the running turn, and the next message got a new session.',
      advice: 'Cancel the running turn without waiting for the lock that it holds.',
      async run(dialogue) {
        const { person, gateway } = dialogue;
        const opened = await dialogue.open();
        const running = new Exchange(gateway, 'A message', (text) => person.reply(opened.place, text), {
          play: (prompt) => prompt.signal.addEventListener('abort', () => prompt.end('cancelled')),
        });
        if (!(await dialogue.until(() => running.prompt))) return dialogue.expect(() => running.unanswered());
        gateway.provoke('resets the thread during a turn');
        await reset(dialogue, opened);
        if (!(await gateway.soon(() => running.prompt?.signal.aborted))) {
          gateway.context.timedOut();
          return dialogue.expect(() => [{ text: 'The running turn went on after a reset.', proof: running.proof }]);
        }
        await goOn(dialogue, opened, 'new', 'The message after a reset in mid-turn');
      },
    },

    'reset.other-user': {
      on: peopleGateway,
      needs: ['resetCommand'],
      passes: 'The reset of a user who is not on the allow-list left the session alone.',
      advice: 'Apply the allow-list of users to slash commands too.',
      async run(dialogue) {
        const opened = await dialogue.open();
        await reset(dialogue, opened, dialogue.members.stranger);
        await goOn(dialogue, opened, 'same', "The message after a stranger's reset");
      },
    },
  }),
);

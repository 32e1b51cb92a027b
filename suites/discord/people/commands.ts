// The slash commands as a whole, and the one that exports a thread.
import type { Interaction, Message } from '../../../discord.ts';
import type { GatewayDriver } from '../../../experimental/discord.ts';
import { show } from '../../../experimental/layer.ts';
import { type Finding, marker } from '../../../layer.ts';
import { defineTopic } from '../layer.ts';
import { dialogues } from './dialogue.ts';
import { peopleGateway } from './gateways.ts';

/** More than one page of Discord's history. */
const LONG_THREAD = 105;
const SAMPLE_VALUES: Record<number, string | number | boolean> = { 3: 'canary', 4: 1, 5: false, 10: 1 };

/** Everything that the bot has sent in answer. */
export function answersTo({ message, followUps }: Interaction): Message[] {
  return message ? [message, ...followUps] : followUps;
}

function declaredCommands({ adapter, features }: GatewayDriver): string[] {
  const ofFeatures = Object.values(features.present).flatMap((feature) =>
    'command' in feature ? feature.command : [],
  );
  return [adapter.commands?.models ?? 'models', adapter.commands?.cancel ?? 'cancel', ...ofFeatures];
}

export const commands = defineTopic(
  dialogues({
    'commands.registered': {
      on: peopleGateway,
      passes: 'The command picker lists each command once.',
      advice: "Register the commands globally and in one request, and leave the server's own list empty.",
      async run(dialogue) {
        const { person, fake, gateway } = dialogue;
        const listed = (where: { id: string }): string[] => person.commandsIn(where).map(({ name }) => name);
        const slashed = (names: string[]): string => names.map((name) => `/${name}`).join(', ');
        const lacking = (where: { id: string }, place: string): Finding[] => {
          const absent = declaredCommands(gateway).filter((name) => !listed(where).includes(name));
          return absent.length > 0 ? [{ text: `${place} lacks ${slashed(absent)}.` }] : [];
        };
        const findings = (): Finding[] => {
          const twice = listed(fake.channel).filter((name, at, all) => all.indexOf(name) !== at);
          return [
            ...lacking(fake.channel, 'The command picker'),
            ...(gateway.features.present.directMessages ? lacking(person.directChannel(), 'A direct message') : []),
            ...(twice.length > 0 ? [{ text: `The command picker lists ${slashed(twice)} twice.` }] : []),
          ];
        };
        await dialogue.open();
        if (!(await gateway.soon(() => findings().length === 0))) gateway.context.timedOut();
        const writes = fake.bots[0].registrations.map(({ scope, names }) => `${scope}: ${slashed(names) || 'none'}`);
        const proof = [dialogue.show('registrations', writes.join('\n') || 'none')];
        dialogue.expect(() => findings().map((finding) => ({ ...finding, proof })));
      },
    },

    'commands.answered': {
      on: peopleGateway,
      passes: 'Each registered command was answered in time, in a thread that has no session.',
      advice: 'Answer or defer every command within 3 seconds, also when there is nothing to act on.',
      async run(dialogue) {
        const { person, fake, gateway } = dialogue;
        const thread = person.startThread(person.reply(fake.channel, 'A topic'), 'A topic');
        await dialogue.open();
        const offered = new Map(person.commandsIn(thread).map((command) => [command.name, command]));
        dialogue.show('commands', [...offered.keys()].join(', ') || 'none');
        gateway.provoke('uses every command in a thread that has no session');
        for (const { name, type, options } of offered.values()) {
          const required = (options ?? []).filter((option) => option.required || option.type <= 2);
          // A command on a user or a message, a subcommand, or an option such as a file, is more than the fake can send.
          if (type !== 1 || required.some((option) => !(option.type in SAMPLE_VALUES))) continue;
          const values = Object.fromEntries(required.map((option) => [option.name, SAMPLE_VALUES[option.type] ?? '']));
          await fake.answerTo(person.command(thread, name, values), gateway.context.target.timeouts.control).then(
            ({ content }) => dialogue.show(`/${name}`, content),
            ({ message }: Error) => {
              gateway.context.timedOut();
              dialogue.expect(() => [{ text: message }]);
            },
          );
        }
      },
    },

    'commands.export': {
      on: peopleGateway,
      needs: ['exportCommand'],
      passes: `The export had each of more than ${LONG_THREAD} messages once and in order, and a stranger got none.`,
      advice: 'Read the history page by page, oldest first, and only for an allowed user.',
      async run(dialogue) {
        const { person, members, fake, gateway } = dialogue;
        const { command, whole } = gateway.features.require('exportCommand');
        const { place, answer } = await dialogue.open();
        const lines = Array.from({ length: LONG_THREAD }, () => marker('line'));
        for (const line of lines) members.otherBot.reply(place, line);
        const filesOf = (use: Interaction): string[] =>
          answersTo(use).flatMap(({ attachments }) => attachments.map((each) => String(fake.download(each))));
        const foreign = await dialogue.command(members.stranger, place, command, whole);
        const own = await dialogue.command(person, place, command, whole);
        await dialogue.until(() => filesOf(own).length > 0);
        dialogue.expect(() => {
          const wanted = [answer, ...lines];
          const words = filesOf(own)
            .join('\n')
            .split(/[^\w-]+/);
          const found = words.filter((word) => wanted.includes(word));
          return [
            filesOf(own).length === 0 && `/${command} gave no file, but ${show(answersTo(own).at(-1)?.content)}.`,
            filesOf(own).length > 0 &&
              found.join() !== wanted.join() &&
              `The export has ${found.length} of the thread's ${wanted.length} marked messages, or has them out of order.`,
            filesOf(foreign).length > 0 && 'A user who is not on the allow-list got the export.',
          ].flatMap((text) => (text ? [{ text }] : []));
        });
      },
    },
  }),
);

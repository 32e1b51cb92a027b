// The slash command that logs the agent in.
import type { Interaction, Person } from '../../../discord.ts';
import { show } from '../../../experimental/layer.ts';
import { defineTopic } from '../layer.ts';
import { answersTo } from './commands.ts';
import { dialogues } from './dialogue.ts';
import { peopleGateway } from './gateways.ts';
import { LOGIN, loginFile } from './login-script.ts';

function textOf(use: Interaction): string {
  return answersTo(use)
    .map(({ content }) => content)
    .join('\n');
}

export const login = defineTopic(
  dialogues({
    'commands.login': {
      on: peopleGateway,
      needs: ['loginCommand', 'directMessages'],
      passes: 'The login ran only for an allowed user in private, one at a time, and showed its link, code and result.',
      advice:
        'Check who asks and where, read both output streams, remove colour codes, and keep within 2,000 characters.',
      async run(dialogue) {
        const { person, members, fake, gateway } = dialogue;
        const { command } = gateway.features.require('loginCommand');
        const { environment } = gateway.prepared;
        const { files } = environment;
        const breach = (isBroken: unknown, text: string): void =>
          dialogue.expect(() => (isBroken ? [{ text: `/${command} ${text}`, proof: dialogue.proof }] : []));
        const starts = async (): Promise<number> => (await files.read(loginFile(environment, 'runs')))?.length ?? 0;
        const run = async (...use: [Person, { id: string }]): Promise<[Interaction, boolean]> => {
          const before = await starts();
          const interaction = await dialogue.command(...use, command);
          return [interaction, (await starts()) > before];
        };
        const inPrivate = person.directChannel();
        gateway.provoke('has the login fail');
        await files.write(loginFile(environment, 'runs'), '');
        await files.write(loginFile(environment, 'broken'), 'yes');
        await files.write(loginFile(environment, 'done'), '');
        breach((await run(person, fake.channel))[1], 'started a login in a public channel.');
        const { stranger } = members;
        breach((await run(stranger, stranger.directChannel()))[1], 'started a login for a user who is not allowed.');
        const [failed] = await run(person, inPrivate);
        await gateway.soon(() => textOf(failed).includes(LOGIN.trouble));
        breach(!textOf(failed).includes(LOGIN.trouble), `did not say why a login failed, but ${show(textOf(failed))}.`);

        await files.write(loginFile(environment, 'broken'), '');
        try {
          const [waiting, started] = await run(person, inPrivate);
          breach(!started, 'started no login after one had failed.');
          if (!started) return;
          await gateway.soon(() => [LOGIN.link, LOGIN.code].every((part) => textOf(waiting).includes(part)));
          const shown = textOf(waiting);
          breach(
            !shown.split(/[\s<>()]+/).includes(LOGIN.link),
            `did not show the link by itself, but ${show(shown)}.`,
          );
          breach(!shown.includes(LOGIN.code), 'did not show the code.');
          breach(shown.includes('\x1b'), "showed the terminal's colour codes.");
          breach((await run(person, inPrivate))[1], 'started a second login while one was waiting.');
          const before = answersTo(waiting).length;
          await files.write(loginFile(environment, 'done'), 'yes');
          const hasResult = await dialogue.until(() => answersTo(waiting).length > before || textOf(waiting) !== shown);
          breach(!hasResult, 'said nothing when the login had succeeded.');
        } finally {
          await files.write(loginFile(environment, 'done'), 'yes');
        }
      },
    },
  }),
);

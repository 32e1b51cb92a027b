import { posix } from 'node:path';
import type { ChatTurn } from '../../experimental/discord.ts';
import { show } from '../../experimental/layer.ts';
import { type Finding, marker } from '../../layer.ts';
import { showsError } from './errors.ts';
import { defineTopic } from './layer.ts';
import { sessionLost } from './resuming.ts';
import { defineScriptedScenario } from './scripted-gateway.ts';
import { ask, close, exitAgent, findingsOf, judge, open, plainly, send } from './scripted-turns.ts';
import { tunedGateway, WORKSPACE } from './tuned-gateway.ts';

/** In the form of a message's id. */
const NO_SUCH_MESSAGE = '1000000000000000001';

interface Directed {
  outcome: { turn: ChatTurn; findings: Finding[] };
}

function passedOn(turn: ChatTurn, directive: string): Finding[] {
  const isTold = turn.received.some(({ text }) => text.includes(directive.trim()));
  return findingsOf(turn.proof, isTold && `The directive ${show(directive.trim())} was passed on to the agent.`);
}

const choosing = defineScriptedScenario<Directed>(
  'workspace',
  'directive.workspace',
  { needs: ['workspaceDirective'], on: tunedGateway },
  async (gateway, record) => {
    const { byAlias, byPath } = gateway.features.require('workspaceDirective');
    const { files, paths } = gateway.prepared.environment;
    const folder = posix.join(paths.home, WORKSPACE.folder);
    await files.mkdir(folder);
    const elsewhere = (turn: ChatTurn, what: string): Finding[] => {
      const [prompt] = turn.received;
      const wrong = [prompt?.session.cwd, prompt?.process.cwd].find((cwd) => cwd !== folder);
      return prompt
        ? findingsOf(turn.proof, wrong && `${what} ran in ${show(wrong)}, not in the chosen folder.`)
        : turn.unanswered(what);
    };
    const choose = (directive: string): Promise<ChatTurn> => ask(gateway, plainly, { text: `${directive}Go on.` });

    const named = await choose(byPath(`~/${WORKSPACE.folder}`));
    const turn = await choose(byAlias(WORKSPACE.alias));
    const findings = [
      ...elsewhere(named, 'A thread that gave a path'),
      ...elsewhere(turn, 'A thread that gave an alias'),
      ...passedOn(turn, byAlias(WORKSPACE.alias)),
    ];
    const later = await ask(gateway, plainly, { thread: turn.thread, text: `${byPath('~/no-such-folder')}Go on.` });
    findings.push(...sessionLost(turn, later, 'A later message that named a missing folder'));
    await exitAgent(gateway, turn);
    findings.push(...elsewhere(await gateway.say(turn.thread), "The thread's next agent"));

    gateway.provoke('a thread asks for a folder outside the home');
    const outside = await send(gateway, plainly, {
      text: `${byPath(`~/${posix.relative(paths.home, paths.workspace)}`)}Go on.`,
    });
    await gateway.finish(outside, () => outside.answered || showsError(outside));
    const isRefused = outside.received.length === 0 && showsError(outside);
    findings.push(
      ...findingsOf(
        outside.proof,
        !isRefused && `A folder outside the home was not refused. The thread shows ${outside.shown}.`,
      ),
    );
    record('outcome', { turn, findings });
  },
);

const naming = defineScriptedScenario<Directed>(
  'title',
  'directive.title',
  { needs: ['titleDirective'] },
  async (gateway, record) => {
    const title = `Revue ${marker('title')} 題`;
    const { text } = gateway.features.require('titleDirective');
    const directive = text(title);
    const turn = await ask(gateway, plainly, { text: `${directive}Go on.` });
    const name = (): string | undefined =>
      gateway.chat.fake?.threads().find(({ id }) => id === turn.thread)?.name ?? undefined;
    const isNamed = await gateway.soon(() => name() === title);
    const findings = findingsOf(
      turn.proof,
      !isNamed && `The thread is named ${show(name())} instead of ${show(title)}.`,
    );
    const later = await ask(gateway, plainly, { thread: turn.thread, text: `${text('A later title')}Go on.` });
    findings.push(...findingsOf(later.proof, isNamed && name() !== title && 'A later message renamed the thread.'));
    record('outcome', {
      turn,
      findings: [...turn.unanswered('The message'), ...findings, ...passedOn(turn, directive)],
    });
  },
);

const replying = defineScriptedScenario<Directed>(
  'reply-to',
  'directive.reply-to',
  { needs: ['replyDirective'] },
  async (gateway, record) => {
    const { text, sameLine } = gateway.features.require('replyDirective');
    const { thread } = await gateway.converse();
    const earlier = await gateway.converse(thread);
    const answerTo = async (messageId: string, form = text): Promise<ChatTurn> => {
      const opened = await open(gateway, { thread });
      opened.prompt.say(form(messageId));
      return close(opened);
    };
    const turn = await answerTo(earlier.posted.id);
    await gateway.soon(() => turn.replies.length === 1);
    const inline = sameLine && (await answerTo(earlier.posted.id, sameLine));
    const isBare = inline && (await gateway.soon(() => inline.text === inline.task.expected));
    gateway.provoke('the agent replies to a message that does not exist');
    const astray = await answerTo(NO_SUCH_MESSAGE);
    const answer = turn.replies.find(({ content }) => content.includes(turn.task.expected ?? ''));
    const findings = findingsOf(
      turn.proof,
      answer &&
        answer.message_reference?.message_id !== earlier.posted.id &&
        'The answer is no reply to the message that the agent named.',
      answer && turn.text !== turn.task.expected && `The thread shows more than the answer: ${turn.shown}.`,
    );
    record('outcome', {
      turn,
      findings: [
        ...turn.unanswered('The message'),
        ...findings,
        ...findingsOf(
          inline?.proof ?? [],
          inline && !isBare && `With the answer on the directive's line, the thread shows ${inline.shown}.`,
        ),
        ...astray.unanswered('A message whose answer named an unknown id'),
      ],
    });
  },
);

export const directives = defineTopic({
  scenarios: [choosing, naming, replying],
  checks: {
    'directive.workspace': async ({ observation }) => {
      const { turn, findings } = await observation(choosing, 'outcome');
      const advice = "Resolve the folder, refuse one outside the home, and save it with the thread's session.";
      return judge(
        findings,
        advice,
        'The agent ran in the chosen folder, also after a load, and one outside the home was refused.',
        turn,
      );
    },

    'directive.title': async ({ observation }) => {
      const { turn, findings } = await observation(naming, 'outcome');
      return judge(
        findings,
        'Rename the thread, and take the directive out of the prompt.',
        'The thread got its title.',
        turn,
      );
    },

    'directive.reply-to': async ({ observation }) => {
      const { turn, findings } = await observation(replying, 'outcome');
      const advice = 'Post the answer as a reply, without the directive. If Discord refuses that, post it plainly.';
      return judge(
        findings,
        advice,
        'The answer is a reply to the named message, and an unknown id cost nothing.',
        turn,
      );
    },
  },
});

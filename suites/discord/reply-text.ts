import type { ChatTurn } from '../../experimental/discord.ts';
import { show } from '../../experimental/layer.ts';
import { type Finding, marker } from '../../layer.ts';
import { defineTopic } from './layer.ts';
import { defineScriptedScenario } from './scripted-gateway.ts';
import { ask, close, findingsOf, judge, open } from './scripted-turns.ts';

const CHUNKS = ['One ', ' two', '\n', '\n', '- a `b` **c**', ' <d> & "e" \\f', '\n\n', '答', 'え 👩‍💻 '];
const FENCE = '```';
const CODE = Array.from({ length: 120 }, (_, index) => `    line_${index}_ = "${'*'.repeat(20)}"`);
const FILLER = Array.from({ length: 50 }, (_, index) => `F${index}x${'語'.repeat(45)}`);
const TABLE = [
  ['Name', 'State'],
  ['漢字漢字', 'first'],
  ['`code`', 'second'],
  ['a longer name', 'third'],
];

const copies = (text: string, part: string): number => text.split(part).length - 1;

const exact = defineScriptedScenario<{ turn: ChatTurn }>('exact', 'reply.exact', {}, async (gateway, record) => {
  const turn = await ask(gateway, (prompt, answer) => {
    prompt.say(...CHUNKS.slice(0, 2));
    prompt.update({ sessionUpdate: 'agent_thought_chunk', content: { type: 'text', text: marker('thought') } });
    prompt.say(...CHUNKS.slice(2), answer).end();
  });
  record('turn', turn);
});

const streaming = defineScriptedScenario<{ stream: { turn: ChatTurn; parts: string[]; missed: Finding[] } }>(
  'streaming',
  'reply.streams',
  { needs: ['streaming'] },
  async (gateway, record) => {
    const opened = await open(gateway);
    const { turn, prompt } = opened;
    const [first, later] = [marker('first'), marker('later')];
    const missed = async (part: string, what: string): Promise<Finding[]> =>
      (await gateway.soon(() => turn.text.includes(part)))
        ? []
        : findingsOf(turn.proof, `${what} did not show while the turn was running. The thread showed ${turn.shown}.`);
    prompt.say(`${first}\n`);
    const unseen = await missed(first, 'The first text');
    prompt.say(...FILLER.map((line) => `${line}\n`), `${later}\n`);
    if (unseen.length === 0) unseen.push(...(await missed(later, 'Text beyond the first 2,000 characters')));
    record('stream', { turn: await close(opened), parts: [first, ...FILLER, later, opened.answer], missed: unseen });
  },
);

const fenced = defineScriptedScenario<{ turn: ChatTurn }>(
  'code-fences',
  'reply.code-fences',
  { needs: ['codeFences'] },
  async (gateway, record) => {
    const code = [`${FENCE}python`, ...CODE, FENCE].join('\n');
    record('turn', await ask(gateway, (prompt, answer) => prompt.say(`Here:\n${code}\n${answer}`).end()));
  },
);

const tabled = defineScriptedScenario<{ turn: ChatTurn }>(
  'table',
  'reply.tables',
  { needs: ['tables'] },
  async (gateway, record) => {
    const [head, ...rows] = TABLE.map((cells) => `| ${cells.join(' | ')} |`);
    const table = [head, '|---|---|', ...rows].join('\n');
    record('turn', await ask(gateway, (prompt, answer) => prompt.say(`Here:\n\n${table}\n\n${answer}`).end()));
  },
);

const reacting = defineScriptedScenario<{ status: { turn: ChatTurn; during: boolean; after: string[] } }>(
  'status',
  'reply.status',
  { needs: ['statusReactions'] },
  async (gateway, record) => {
    const { working, done } = gateway.features.require('statusReactions');
    const opened = await open(gateway);
    const { chat } = gateway;
    const reactions = (): string[] => {
      const message = chat.messages(chat.channelId).find(({ id }) => id === opened.turn.posted.id);
      return message?.reactions?.flatMap(({ me, emoji }) => (me && emoji.name) || []) ?? [];
    };
    const isWorking = (): boolean => reactions().some((emoji) => working.includes(emoji));
    const during = await gateway.soon(isWorking);
    await close(opened);
    await gateway.soon(() => reactions().includes(done) && !isWorking());
    record('status', { turn: opened.turn, during, after: reactions() });
  },
);

const uneditable = defineScriptedScenario<{ turn: ChatTurn }>(
  'edit-refused',
  'reply.edit-refused',
  { needs: ['editFallback'] },
  async (gateway, record) => {
    const opened = await open(gateway);
    gateway.provoke('Discord fails every edit in the thread');
    gateway.chat.fake?.outage({
      method: 'patch',
      path: new RegExp(`/${opened.turn.thread}/messages/`),
      times: Infinity,
    });
    record('turn', await close(opened));
  },
);

/** The lines that Discord shows as code, where each message is rendered alone. */
function codeIn({ replies }: ChatTurn): string[] {
  return replies.flatMap(({ content }) =>
    [...content.matchAll(/```\w*\n(.*?)```/gs)].flatMap(([, code = '']) => code.split('\n')),
  );
}

/** In a monospaced font, a Han character takes two columns. */
const columns = (text: string): number => [...text].length + (text.match(/\p{sc=Han}/gu)?.length ?? 0);

export const replyText = defineTopic({
  scenarios: [exact, streaming, fenced, tabled, reacting, uneditable],
  checks: {
    'reply.exact': async ({ observation }) => {
      const turn = await observation(exact, 'turn');
      const said = CHUNKS.join('') + turn.task.expected;
      const text = `The agent said ${show(said)}, and the thread shows ${turn.shown}.`;
      // Words of the gateway's own around the answer harm nobody.
      const findings = turn.text === said ? [] : [{ text, proof: turn.proof, minor: copies(turn.text, said) === 1 }];
      const advice = 'Join the `agent_message_chunk` texts as they are, and keep other updates out of them.';
      return judge(findings, advice, "The reply is the agent's text, character for character.", turn);
    },

    'reply.streams': async ({ observation }) => {
      const { turn, parts, missed } = await observation(streaming, 'stream');
      const wrong = parts.filter((part) => copies(turn.text, part) !== 1).length;
      const final = findingsOf(
        turn.proof,
        wrong > 0 && `After the turn, ${wrong} of its ${parts.length} lines are missing or repeated.`,
      );
      const advice = 'Edit one message with the end of the text so far, and split the whole only when the turn ends.';
      return judge(
        [...missed, ...final],
        advice,
        'The newest text showed during the turn, and all of it once afterwards.',
        turn,
      );
    },

    'reply.code-fences': async ({ observation }) => {
      const turn = await observation(fenced, 'turn');
      const code = codeIn(turn);
      const outside = CODE.filter((line) => !code.includes(line)).length;
      const findings = findingsOf(
        turn.proof,
        outside > 0 && `${outside} of ${CODE.length} lines of code are not in a code block of their message.`,
        code.some((line) => line.includes(turn.task.expected ?? '')) &&
          'The text after the code block is shown as code.',
      );
      const advice = 'Close the code block at the end of a message, and open it again in the next.';
      return judge(
        [...turn.unanswered('The message'), ...findings],
        advice,
        `The code block is whole in each of ${turn.replies.length} messages.`,
        turn,
      );
    },

    'reply.tables': async ({ observation }) => {
      const turn = await observation(tabled, 'turn');
      const code = codeIn(turn);
      const starts = TABLE.map(([name = '', state = '']) => {
        const row = code.find((line) => line.includes(name.replaceAll('`', '')) && line.includes(state));
        return row && columns(row.slice(0, row.indexOf(state)));
      });
      const findings = findingsOf(
        turn.proof,
        starts.includes(undefined)
          ? `Not every row of the table is in a code block. The thread shows ${turn.shown}.`
          : new Set(starts).size > 1 && `The table's second column starts at ${starts.join(', ')} in its rows.`,
        code.some((line) => line.includes('`')) && 'A cell keeps its backticks, which a code block shows as they are.',
      );
      const advice = 'Put the table in a code block, and pad each cell by its width on screen.';
      return judge(
        [...turn.unanswered('The message'), ...findings],
        advice,
        'The table is an aligned code block.',
        turn,
      );
    },

    'reply.edit-refused': async ({ observation }) => {
      const turn = await observation(uneditable, 'turn');
      const what = 'While Discord failed every edit, the message';
      const advice = 'When the last edit fails, post the answer as a new message.';
      return judge(
        [...turn.unanswered(what), ...turn.repeats(what)],
        advice,
        'The answer arrived as a new message.',
        turn,
      );
    },

    'reply.status': async ({ observation }) => {
      const { turn, during, after } = await observation(reacting, 'status');
      const { working, done } = turn.driver.features.require('statusReactions');
      const stale = after.filter((emoji) => working.includes(emoji));
      const findings = findingsOf(
        turn.proof,
        !during && 'The message had no reaction while the turn was running.',
        !after.includes(done) && `After the turn, the message has no ${done}.`,
        stale.length > 0 && `After the turn, the message still has ${stale.join(' ')}.`,
      );
      return judge(
        findings,
        'Replace each status reaction with the next.',
        `The message was marked as in work, and then with ${done}.`,
        turn,
      );
    },
  },
});

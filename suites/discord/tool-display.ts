import type { AgentPrompt, ChatTurn } from '../../experimental/discord.ts';
import { show } from '../../experimental/layer.ts';
import { type Finding, marker } from '../../layer.ts';
import { defineTopic } from './layer.ts';
import { defineScriptedScenario } from './scripted-gateway.ts';
import { close, findingsOf, judge, open } from './scripted-turns.ts';
import { tunedGateway } from './tuned-gateway.ts';

type Titles = Record<'draft' | 'refined' | 'firstLine' | 'lastLine' | 'instant', string>;

function call(prompt: AgentPrompt, toolCallId: string, title: string, status: string): void {
  prompt.update({ sessionUpdate: 'tool_call', toolCallId, title, kind: 'execute', status });
}

function change(prompt: AgentPrompt, toolCallId: string, fields: { title?: string; status?: string }): void {
  prompt.update({ sessionUpdate: 'tool_call_update', toolCallId, ...fields });
}

const linesWith = ({ text }: ChatTurn, part: string): string[] =>
  text.split('\n').filter((line) => line.includes(part));

const showing = defineScriptedScenario<{ tools: { turn: ChatTurn; titles: Titles; missed: Finding[] } }>(
  'tools',
  'tools.shown',
  { needs: ['toolDisplay'] },
  async (gateway, record) => {
    const { running } = gateway.features.require('toolDisplay');
    const opened = await open(gateway);
    const { turn, prompt } = opened;
    const titles = {
      draft: marker('draft'),
      refined: marker('refined'),
      firstLine: marker('first'),
      lastLine: marker('last'),
      instant: marker('instant'),
    };
    // Agents announce a call before they know its arguments, and leave the title out of later updates.
    call(prompt, 'a', titles.draft, 'pending');
    change(prompt, 'a', { title: `run ${titles.refined}`, status: 'in_progress' });
    const isShown =
      !gateway.features.present.streaming ||
      (await gateway.soon(() => linesWith(turn, titles.refined).some((line) => line.includes(running))));
    const missed = findingsOf(
      turn.proof,
      !isShown && `A running tool call did not show as running. The thread showed ${turn.shown}.`,
    );
    change(prompt, 'a', { status: 'completed' });
    call(prompt, 'b', `echo ${titles.firstLine} \`date\ncat ${titles.lastLine}`, 'in_progress');
    change(prompt, 'b', { status: 'failed' });
    call(prompt, 'c', titles.instant, 'completed');
    record('tools', {
      turn: await close(opened),
      titles,
      missed: missed.map((each) => ({ ...each, cause: { explainedBy: ['reply.streams'] } })),
    });
  },
);

const hiding = defineScriptedScenario<{ hidden: { turn: ChatTurn; wasShown: boolean } }>(
  'tools-hidden',
  'tools.hidden',
  { needs: ['toolDisplay'], on: tunedGateway },
  async (gateway, record) => {
    const opened = await open(gateway);
    const { turn, prompt } = opened;
    const [title, progress] = [marker('title'), marker('progress')];
    call(prompt, 'a', title, 'in_progress');
    prompt.say(`${progress}\n`);
    if (gateway.features.present.streaming) await gateway.soon(() => turn.text.includes(progress));
    const wasShown = turn.text.includes(title);
    change(prompt, 'a', { status: 'completed' });
    await close(opened);
    record('hidden', { turn, wasShown: wasShown || turn.text.includes(title) });
  },
);

const REPEATS = 4;

const crowded = defineScriptedScenario<{ many: { turn: ChatTurn; repeated: string; linesDuring: number } }>(
  'many-tools',
  'tools.many',
  { needs: ['toolSummary', 'streaming'] },
  async (gateway, record) => {
    const { maxLines } = gateway.features.require('toolSummary');
    const opened = await open(gateway);
    const { turn, prompt } = opened;
    const [repeated, other, progress] = [marker('repeated'), marker('other'), marker('progress')];
    const others = Array.from({ length: maxLines + 2 }, (_, at) => `${other} ${at}`);
    for (const [at, title] of [...others, ...Array<string>(REPEATS).fill(repeated)].entries()) {
      call(prompt, `call-${at}`, title, 'in_progress');
      change(prompt, `call-${at}`, { status: 'completed' });
    }
    prompt.say(`${progress}\n`);
    await gateway.soon(() => turn.text.includes(progress));
    const linesDuring = linesWith(turn, other).length + linesWith(turn, repeated).length;
    record('many', { turn: await close(opened), repeated, linesDuring });
  },
);

export const toolDisplay = defineTopic({
  scenarios: [showing, crowded, hiding],
  checks: {
    'tools.shown': async ({ observation }) => {
      const { turn, titles, missed } = await observation(showing, 'tools');
      const marks = turn.driver.features.require('toolDisplay');
      const marked = (what: string, title: string, mark: string): string | false => {
        const lines = linesWith(turn, title);
        const isRight = lines.length === 1 && lines[0]?.includes(mark);
        return !isRight && `${what} should be one line with ${mark}, and is ${show(lines)}.`;
      };
      const [script = ''] = linesWith(turn, titles.firstLine);
      const spills =
        linesWith(turn, titles.lastLine).some((line) => line !== script) || script.split('`').length % 2 === 0;
      const findings = findingsOf(
        turn.proof,
        marked('A call that got a new title and then completed', titles.refined, marks.completed),
        turn.text.includes(titles.draft) && 'A call that got a new title is still shown under its old one.',
        marked('A call that failed', titles.firstLine, marks.failed),
        spills && 'A title with a newline and a backtick breaks out of its line.',
        marked('A call that was reported as completed from the start', titles.instant, marks.completed),
      );
      const advice = 'Keep one line for each `toolCallId`, with its latest title on one line and its latest status.';
      return judge(
        [...missed, ...findings, ...turn.unanswered('The message')],
        advice,
        'Each call has one line, with its title and state.',
        turn,
      );
    },

    'tools.many': async ({ observation }) => {
      const { turn, repeated, linesDuring } = await observation(crowded, 'many');
      const { maxLines, times } = turn.driver.features.require('toolSummary');
      const lines = linesWith(turn, repeated);
      const findings = findingsOf(
        turn.proof,
        linesDuring > maxLines &&
          `During the turn, finished tool calls took ${linesDuring} lines, and the most is ${maxLines}.`,
        !(lines.length === 1 && lines[0]?.includes(times(REPEATS))) &&
          `${REPEATS} equal calls in a row should be one line with ${times(REPEATS)}, and are ${show(lines)}.`,
      );
      const advice = 'Sum up finished calls while the turn runs, and count equal ones.';
      return judge([...findings, ...turn.unanswered('The message')], advice, 'The calls were summed up.', turn);
    },

    'tools.hidden': async ({ observation }) => {
      const { turn, wasShown } = await observation(hiding, 'hidden');
      const findings = findingsOf(turn.proof, wasShown && "A tool call's title showed, though the config hides it.");
      const advice = 'Obey the setting during the turn, and in the final message.';
      return judge(
        [...findings, ...turn.unanswered('The message')],
        advice,
        'The answer arrived with no title of a tool call.',
        turn,
      );
    },
  },
});

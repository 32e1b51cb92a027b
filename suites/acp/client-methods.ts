import type { Agent, Frame } from '../../acp.ts';
import { callsFrom, methodOf, promptsOf, updateKind } from '../../experimental/acp.ts';
import { at, listAt, stringAt } from '../../experimental/layer.ts';
import { type CheckContext, type Finding, notApplicable, observed, pass, type Verdict } from '../../layer.ts';
import { cancelCommands } from './cancel-command-scenarios.ts';
import { defineTopic } from './layer.ts';
import { bareTools, fullTools } from './tool-scenarios.ts';
import { afterATurn, watch } from './watch.ts';

/** For each gated method or update, the path in the client's capabilities that permits it. */
const METHOD_GATES: [RegExp, string[]][] = [
  [/^fs\/read_text_file$/, ['fs', 'readTextFile']],
  [/^fs\/write_text_file$/, ['fs', 'writeTextFile']],
  [/^terminal\//, ['terminal']],
  [/^elicitation\/create$/, ['elicitation']],
];
const UPDATE_GATES: [RegExp, string[]][] = [
  [/^notice$/, ['session', 'notices']],
  [/^compaction_/, ['session', 'compaction']],
  [/^plan_(update|removed)$/, ['plan']],
  [/^(subagent_|session_message)/, ['subagents']],
];

function ungated(agent: Agent, gates: [RegExp, string[]][], nameOf: (frame: Frame) => string | undefined): Finding[] {
  return callsFrom([agent]).flatMap((frame) => {
    const name = nameOf(frame) ?? '';
    const gate = gates.find(([pattern]) => pattern.test(name))?.[1];
    if (!gate || at(agent.client, ...gate)) return [];
    return [
      { text: `The agent sent ${name} to a client that did not advertise ${gate.join('.')}.`, proof: [frame.entry] },
    ];
  });
}

/** The terminals of turns that ended. One that was open when we killed the agent is not its fault. */
function createdTerminals(agent: Agent): Frame[] {
  const calls = promptsOf(agent).flatMap(({ frames }) => frames.filter(({ kind }) => kind === 'request'));
  return calls.filter((frame) => methodOf(frame) === 'terminal/create' && terminalIdOf(frame));
}

function terminalIdOf(create: Frame): string | undefined {
  return stringAt(create.partner?.message, 'result', 'terminalId');
}

function unreleased(agent: Agent): Finding[] {
  const releases = callsFrom([agent]).filter((frame) => methodOf(frame) === 'terminal/release');
  const released = new Set(releases.map(({ message }) => stringAt(message, 'params', 'terminalId')));
  const left = createdTerminals(agent).filter((frame) => !released.has(terminalIdOf(frame)));
  return left.map(({ entry }) => ({ text: 'The agent created a terminal and never released it.', proof: [entry] }));
}

function shellLines(agent: Agent): Finding[] {
  return createdTerminals(agent).flatMap(({ message, entry }) => {
    if (listAt(message, 'params', 'args').length > 0 || !/\s/.test(stringAt(message, 'params', 'command') ?? ''))
      return [];
    return [{ text: 'terminal/create had a whole shell line as its `command`.', proof: [entry], minor: true }];
  });
}

async function afterTerminals(reason: string, agents: Agent[], { observation }: CheckContext): Promise<Verdict> {
  await observation(fullTools, 'rejected');
  const created = agents.flatMap(createdTerminals);
  if (created.length === 0) return notApplicable("The agent does not use the client's terminals.");
  return pass(reason, observed('watched', `${created.length} terminals`), created[0]?.entry);
}

export const clientMethods = defineTopic({
  scenarios: [],
  checks: {
    'client.methods-gated': watch({
      provokedBy: [bareTools],
      find: (agents) => agents.flatMap((agent) => ungated(agent, METHOD_GATES, methodOf)),
      advice: 'Read clientCapabilities first. A gateway leaves such a request unanswered, and the turn hangs.',
      otherwise: async (_, { observation }) => {
        const { turn } = await observation(bareTools, 'relativeRead');
        return pass(
          'With a bare client, the agent used tools without calling a gated method.',
          turn.exchange.response.entry,
        );
      },
    }),

    'client.updates-gated': watch({
      provokedBy: [bareTools],
      find: (agents) => agents.flatMap((agent) => ungated(agent, UPDATE_GATES, updateKind)),
      advice: 'Send that kind of update only to a client that advertises it.',
      otherwise: afterATurn('No optional kind of update was sent unasked.'),
    }),

    'client.terminal-released': watch({
      provokedBy: [...cancelCommands],
      find: (agents) => agents.filter(({ client }) => client.terminal).flatMap(unreleased),
      advice: 'Call terminal/release for each terminal, also after terminal/kill.',
      otherwise: (agents, context) => afterTerminals('Each terminal was released.', agents, context),
    }),

    'client.terminal-command': watch({
      provokedBy: [fullTools],
      find: (agents) => agents.flatMap(shellLines),
      advice: 'Name a shell as the `command`, and put `-c` and the line in `args`.',
      otherwise: (agents, context) => afterTerminals('Each terminal named a program.', agents, context),
    }),
  },
});

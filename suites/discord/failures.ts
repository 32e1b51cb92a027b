import type { AgentRequest, ChatTurn } from '../../experimental/discord.ts';
import { show, withCause } from '../../experimental/layer.ts';
import { type Check, type Finding, marker, type Scenario } from '../../layer.ts';
import { showsError } from './errors.ts';
import { type DiscordCheck, defineTopic } from './layer.ts';
import { defineScriptedScenario, type ScriptedGateway } from './scripted-gateway.ts';
import { ask, findingsOf, judge, type Play, plainly, send } from './scripted-turns.ts';
import { type Family, type Left, leftBy, withChild } from './watch-processes.ts';

const PARTIAL = 'The first half of an ans';

/** One way for a turn to fail. */
interface Way {
  /** It completes "When". */
  when: string;
  /** Makes the agent fail. Without it, the prompt is not meant to arrive. */
  play?: Play;
  /** What the agent does with the request by which it is started. */
  start?: [method: string, (request: AgentRequest) => void];
  /** What the thread must show: this text, any error, or any words beyond the agent's own. */
  shows: { reason: string } | 'an error' | 'a notice';
}

interface Failed {
  way: Way;
  turn: ChatTurn;
  next: ChatTurn;
}

type Failures = { failed: Failed[] } & Left;

function isTold({ shows }: Way, turn: ChatTurn): boolean {
  if (shows === 'a notice') return /[\p{L}\p{Extended_Pictographic}]/u.test(turn.text.replace(PARTIAL, ''));
  return shows === 'an error' ? showsError(turn) : turn.text.includes(shows.reason);
}

async function provoke(gateway: ScriptedGateway, way: Way, families: Family[]): Promise<Failed> {
  const { when, play = plainly, start } = way;
  gateway.provoke(`next, ${when}`);
  if (start) {
    gateway.agent.once(start[0], async (request) => {
      families.push(await withChild(gateway, request.process));
      start[1](request);
    });
  }
  const turn = await send(gateway, play);
  // A gateway may well try again by itself.
  await gateway.finish(turn, () => isTold(way, turn) || turn.answered);
  return { way, turn, next: await ask(gateway, plainly, { thread: turn.thread }) };
}

function failing(
  name: string,
  owner: DiscordCheck,
  ways: (gateway: ScriptedGateway, families: Family[]) => Way[],
): Scenario<Failures> {
  return defineScriptedScenario<Failures>(name, owner, {}, async (gateway, record) => {
    const families: Family[] = [];
    const failed: Failed[] = [];
    for (const way of ways(gateway, families)) failed.push(await provoke(gateway, way, families));
    record('failed', failed);
    // A gateway may keep an agent that refused a session, for the thread's next try.
    const unused = families.filter(
      ({ process }) => !gateway.agent.prompts.some((each) => each.process === process && process.running),
    );
    record('left', await leftBy(gateway, name === 'start-fails' ? 'a failed start' : "the agent's exit", ...unused));
  });
}

export const errors = failing('error', 'failure.error', () =>
  ['', PARTIAL].map((said) => {
    const reason = marker('reason');
    const play: Play = (prompt) =>
      (said ? prompt.say(said) : prompt).fail({ code: -32000, message: `Over quota: ${reason}` });
    return { when: `the prompt fails${said && ' after some text'}`, play, shows: { reason } };
  }),
);

const errorData = failing('error-data', 'failure.error-data', () =>
  Object.entries({
    '`data.message`': (reason: string) => ({ message: reason }),
    '`data.details`': (reason: string) => ({ details: reason }),
    '`data` as a string': (reason: string) => reason,
  }).map(([where, data]) => {
    const reason = marker('reason');
    const play: Play = (prompt) => prompt.fail({ message: 'Internal error', data: data(reason) });
    return { when: `the reason is in ${where}`, play, shows: { reason } };
  }),
);

const empty = failing('empty', 'failure.empty', () => [
  { when: 'the turn ends with no text', play: (prompt) => prompt.end(), shows: 'a notice' },
  {
    when: 'the turn ends with no text and no output token',
    play: (prompt) => prompt.end('end_turn', { usage: { inputTokens: 0, outputTokens: 0, totalTokens: 0 } }),
    shows: 'an error',
  },
]);

const stopped = failing('stop-reason', 'failure.stop-reason', () =>
  (['max_tokens', 'refusal'] as const).map((stopReason) => ({
    when: `the turn stops with ${stopReason}`,
    play: (prompt) => prompt.say(PARTIAL).end(stopReason),
    shows: 'a notice',
  })),
);

export const exits = failing('exit', 'failure.exit', (gateway, families) => [
  { when: 'the agent exits with code 0 before any text', play: (prompt) => prompt.process.exit(0), shows: 'an error' },
  {
    when: 'the agent is killed after some text',
    play: async (prompt) => {
      families.push(await withChild(gateway, prompt.process));
      prompt.say(PARTIAL).process.kill();
    },
    shows: 'an error',
  },
]);

export const starts = failing('start-fails', 'failure.start', () => {
  const reason = marker('reason');
  const refuse = (request: AgentRequest): void =>
    void request.fail({ code: -32000, message: `Authentication required: ${reason}` });
  return [
    {
      when: 'the agent exits at its start',
      start: ['initialize', ({ process }) => void process.exit(1)],
      shows: 'an error',
    },
    { when: 'the agent refuses a session', start: ['session/new', refuse], shows: { reason } },
  ];
});

function findingsIn({ way, turn, next }: Failed): Finding[] {
  const wanted = typeof way.shows === 'string' ? way.shows : "the agent's reason";
  const isHidden = !isTold(way, turn) && !turn.answered;
  return [
    ...findingsOf(turn.proof, isHidden && `When ${way.when}, the thread does not show ${wanted}, but ${turn.shown}.`),
    ...next.unanswered(`When ${way.when}, the next message`),
  ];
}

function explains(scenario: Scenario<Failures>, advice: string, explainedBy: DiscordCheck[] = []): Check {
  return async ({ observation }) => {
    const failed = await observation(scenario, 'failed');
    const findings = withCause({ explainedBy }, failed.flatMap(findingsIn));
    const { turn } = failed.at(-1) as Failed;
    return judge(findings, advice, `The thread showed ${show(turn.text)}, and then worked again.`, turn);
  };
}

export const failures = defineTopic({
  scenarios: [errors, errorData, empty, stopped, exits, starts],
  checks: {
    'failure.error': explains(errors, "Post the error's `message`, beside any text.", ['thread.provider-error']),
    'failure.error-data': explains(errorData, "Show the error's `data` as well as its `message`.", [
      'thread.provider-error',
    ]),
    'failure.empty': explains(
      empty,
      'Say that the agent gave no answer. With no output token, the provider has failed.',
    ),
    'failure.stop-reason': explains(stopped, 'Add a notice when `stopReason` is not `end_turn`.'),
    'failure.exit': explains(
      exits,
      "Post an error when the agent's output ends, and start a new agent for the next message.",
      ['thread.agent-crash'],
    ),
    'failure.start': explains(starts, 'Post why the session could not be opened, and try again on the next message.'),
  },
});

import type { AgentPrompt, AgentRequest, ChatTurn } from '../../experimental/discord.ts';
import { withCause } from '../../experimental/layer.ts';
import { type Finding, fail, marker } from '../../layer.ts';
import { defineTopic, stop } from './layer.ts';
import { defineScriptedScenario, type ScriptedGateway } from './scripted-gateway.ts';
import { findingsOf, judge, open, type Play, plainly, send, shownIn } from './scripted-turns.ts';
import { tunedGateway } from './tuned-gateway.ts';

interface Burst {
  burst: { turns: ChatTurn[]; findings: Finding[] };
}

/** Messages in one thread that do not wait for each other's answers. Several may share a prompt, and so an answer. */
class Sender {
  readonly turns: ChatTurn[] = [];
  readonly #answers: string[] = [];
  #elsewhere: string | undefined;

  constructor(readonly gateway: ScriptedGateway) {}

  readonly play: Play = (prompt) => {
    const answer = marker('answer');
    this.#answers.push(answer);
    plainly(prompt, answer);
  };

  /** Nothing shows that a message is waiting. So a turn in another thread follows it, which takes the gateway longer. */
  async add(): Promise<void> {
    const { gateway } = this;
    this.turns.push(await send(gateway, this.play, { thread: this.turns[0]?.thread }));
    const other = await send(gateway, plainly, { thread: this.#elsewhere });
    this.#elsewhere = other.thread;
    await gateway.soon(() => other.answered);
  }

  async outcome(): Promise<Burst['burst']> {
    const { turns } = this;
    const last = turns.at(-1) as ChatTurn;
    const unshown = (): string[] => this.#answers.filter((answer) => !shownIn(last).includes(answer));
    await this.gateway.soon(() => turns.every(({ received }) => received.length > 0) && unshown().length === 0);
    const prompts = [
      ...new Set(this.gateway.agent.prompts.filter((each) => turns.some(({ received }) => received.includes(each)))),
    ];
    const told = prompts.map(({ text }) => text).join('\n');
    const places = turns.map(({ task }) => told.indexOf(task.trigger)).filter((place) => place >= 0);
    const proof = [...last.proof, ...prompts.map(({ entry }) => entry)];
    const findings = findingsOf(
      proof,
      ...turns.map(
        ({ received: { length } }, at) =>
          length !== 1 && `Message ${at + 1} of ${turns.length} reached the agent ${length} times.`,
      ),
      places.some((place, at) => place < (places[at - 1] ?? 0)) && 'The messages reached the agent out of order.',
      new Set(prompts.map(({ session }) => session)).size > 1 &&
        'The messages of one thread went to different sessions.',
      unshown().length > 0 &&
        `${unshown().length} of the agent's ${this.#answers.length} answers are not in the thread.`,
    );
    // Some agents take such a prompt as a correction, and others refuse it.
    const overlap = findingsOf(
      proof,
      prompts.some(({ overlaps }) => overlaps.length > 0) && 'A prompt was sent while another of its session was open.',
    );
    return { turns, findings: [...findings, ...overlap.map((finding) => ({ ...finding, minor: true }))] };
  }
}

/** Opens a turn, and sends this many messages while it runs. */
async function interrupt(gateway: ScriptedGateway, count: number): Promise<{ sender: Sender; prompt: AgentPrompt }> {
  const sender = new Sender(gateway);
  const { turn, prompt } = await open(gateway);
  sender.turns.push(turn);
  while (sender.turns.length <= count) await sender.add();
  return { sender, prompt };
}

async function burst(gateway: ScriptedGateway): Promise<Burst['burst']> {
  const { sender, prompt } = await interrupt(gateway, 2);
  sender.play(prompt, '');
  return sender.outcome();
}

const queued = defineScriptedScenario<Burst>('mid-turn', 'mid-turn.queued', {}, async (gateway, record) => {
  record('burst', await burst(gateway));
});

const batched = defineScriptedScenario<Burst>(
  'batch',
  'mid-turn.batched',
  { needs: ['batching'], on: tunedGateway },
  async (gateway, record) => {
    record('burst', await burst(gateway));
  },
);

const starting = defineScriptedScenario<Burst>('slow-start', 'mid-turn.starting', {}, async (gateway, record) => {
  const sender = new Sender(gateway);
  let stalled: AgentRequest | undefined;
  gateway.agent.once('session/new', (request) => {
    stalled = request;
  });
  const first = await send(gateway, sender.play);
  sender.turns.push(first);
  await gateway.finish(first, () => stalled !== undefined, { waitsForEnd: false });
  if (!stalled)
    throw stop(
      fail('A mention opened no session.', 'Read the transcript: the first mention was answered.', ...first.proof),
    );
  // A gateway that starts the thread only once it has a session leaves no place for such a message.
  if (await gateway.soon(() => gateway.chat.threads().includes(first.thread))) await sender.add();
  gateway.agent.proceed(stalled);
  record('burst', await sender.outcome());
});

const cancelling = defineScriptedScenario<{ cancelled: { next: ChatTurn; findings: Finding[] } }>(
  'cancel-all',
  'mid-turn.cancel-all',
  { needs: ['cancelAll'] },
  async (gateway, record) => {
    const { command } = gateway.features.require('cancelAll');
    const { sender, prompt } = await interrupt(gateway, 1);
    const [first, waiting] = sender.turns as [ChatTurn, ChatTurn];
    const used = gateway.provoke(`/${command}`);
    const outcome = await gateway.chat.command(first.thread, command);
    const isCancelled = await gateway.soon(() => prompt.signal.aborted);
    prompt.end('cancelled');
    const next = await send(gateway, plainly, { thread: first.thread });
    await gateway.soon(() => next.answered);
    const findings = findingsOf(
      [used, ...next.proof],
      !outcome.ok && outcome.text,
      !isCancelled && `/${command} did not cancel the running turn.`,
      waiting.received.length > 0 && `A message that was waiting reached the agent after /${command}.`,
    );
    record('cancelled', { next, findings: [...findings, ...next.unanswered(`The message after /${command}`)] });
  },
);

export const midTurn = defineTopic({
  scenarios: [queued, batched, starting, cancelling],
  checks: {
    'mid-turn.queued': async ({ observation }) => {
      const { turns, findings } = await observation(queued, 'burst');
      const advice = "Keep a thread's messages until its turn has ended, and then send them in order.";
      return judge(
        findings,
        advice,
        'Both messages reached the agent after the turn, in order.',
        turns.at(-1) as ChatTurn,
      );
    },

    'mid-turn.starting': async ({ observation }) => {
      const { turns, findings } = await observation(starting, 'burst');
      const advice = 'Start one agent for a thread, and have later messages wait for it.';
      return judge(findings, advice, 'The messages went to one session, in order.', turns.at(-1) as ChatTurn);
    },

    'mid-turn.batched': async ({ observation }) => {
      const { turns, findings } = await observation(batched, 'burst');
      const [, second, third] = turns as [ChatTurn, ChatTurn, ChatTurn];
      const isApart = findings.length === 0 && second.received[0] !== third.received[0];
      const apart = findingsOf(
        third.proof,
        isApart && 'Two messages that waited for the same turn went to the agent as two prompts.',
      );
      const all = [...withCause({ explainedBy: ['mid-turn.queued'] }, findings), ...apart];
      return judge(
        all,
        'Send all that is waiting as one prompt.',
        'Both messages went to the agent as one prompt, in order.',
        third,
      );
    },

    'mid-turn.cancel-all': async ({ observation }) => {
      const { next, findings } = await observation(cancelling, 'cancelled');
      const reason = 'The turn was cancelled, the waiting message was dropped, and the next one was answered.';
      return judge(findings, "Drop the thread's waiting messages, and then send `session/cancel`.", reason, next);
    },
  },
});

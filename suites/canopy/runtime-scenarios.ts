import { type Message, sourceOf } from '../../canopy.ts';
import { CLAIM_PATH, RuntimeHarness, type RuntimeHarnessOptions, stepsOf } from '../../experimental/canopy.ts';
import { duration, runningTime } from '../../experimental/layer.ts';
import { fail, notApplicable, type ScenarioContext, settlesWithin } from '../../layer.ts';
import { defineScenario, step, stop } from './layer.ts';
import { inWords } from './mention-findings.ts';

export const LOAD = { rounds: 3, own: 250, others: 2000 };
export const RAPID_MENTIONS = 3;
const RATE_LIMIT = { burst: 15, perSecond: 5 };
const DEFAULT_WAKE_SECONDS = 30;
const DEFAULT_CONTENDERS = 5;
/** Short enough that a held request does not time out. */
const STARTING_GATE_MS = 2000;
const SHORTEST_TTL_SECONDS = 15;

interface Played {
  harness: RuntimeHarness;
}

/** A runtime that cannot deal with one mention would fail every scenario for that one reason. */
async function startAfterBaseline(context: ScenarioContext, options?: RuntimeHarnessOptions): Promise<RuntimeHarness> {
  await context.observation(baseline, 'done');
  return RuntimeHarness.start(context, options);
}

function requireClaims({ plan }: ScenarioContext): void {
  if (stepsOf(plan).includes('claim')) return;
  throw stop(notApplicable('The runtime is not meant to claim work (canopy.runtime.does).'));
}

export const baseline = defineScenario<Played & { woke: Message; done: Message }>(
  'baseline',
  'canopy.runtime-wakes',
  async (context, record) => {
    const replies = stepsOf(context.plan).includes('reply');
    const whose = context.plan.canopy?.runtime?.command ? 'your runtime' : 'the control runtime';
    context.notes.basis.push(`scenarios with ${whose}${replies ? '' : ', which does not reply,'} on the fake node`);
    const within = `within ${duration(context.target.timeouts.turn)}`;
    const otherwise = 'If it is not meant to, list what it does in canopy.runtime.does.';

    await step(replies ? 'canopy.runtime-answers' : 'canopy.runtime-wakes', async () => {
      const harness = record('harness', await RuntimeHarness.start(context));
      const message = harness.mention(...harness.agents);
      await harness.until(() => harness.isDone(message));
      const missing = harness.progress.missing(message, harness.agents[0]);
      if (missing.every((each) => each === 'reply')) record('woke', message);
      if (missing.includes('reply')) {
        const advice = `Reply in the channel, with the message's id as \`parent_message_id\`. ${otherwise}`;
        throw stop(fail(`A mention got no reply ${within}.`, advice, ...harness.lastWords()));
      }
      if (missing.length > 0) {
        const text = `A mention was not ${inWords(missing)} ${within}.`;
        const advice = `Have the runtime do that for each mention. ${otherwise}`;
        throw stop(fail(text, advice, ...harness.lastWords()), 'canopy.runtime-wakes');
      }
      record('done', message);
      await harness.settle();
    });
  },
);

export const rapidMentions = defineScenario<Played & { messages: Message[] }>(
  'rapid-mentions',
  'canopy.rapid-mentions',
  async (context, record) => {
    const harness = record('harness', await startAfterBaseline(context));
    const person = harness.addPerson();
    const messages = Array.from({ length: RAPID_MENTIONS }, () => harness.mentionFrom(person, ...harness.agents));
    await harness.until(() => messages.every((message) => harness.isDone(message)));
    await harness.settle();
    record('messages', messages);
  },
);

export interface Wake {
  message: Message;
  postedMs: number;
}

export const underLoad = defineScenario<Played & { limitMs: number; wakes: Wake[] }>(
  'under-load',
  'canopy.wake-on-mention',
  async (context, record) => {
    const harness = record('harness', await startAfterBaseline(context, { rateLimit: RATE_LIMIT }));
    const [agent] = harness.agents;
    const wanted = (context.plan.canopy?.runtime?.wakeWithin ?? DEFAULT_WAKE_SECONDS) * 1000;
    const limitMs = record('limitMs', Math.min(wanted, context.target.timeouts.turn));
    const wakes: Wake[] = [];
    while (wakes.length < LOAD.rounds) {
      harness.node.addNoise(harness.bystander, LOAD.others);
      harness.node.addNoise(agent, LOAD.own);
      const message = harness.mention(agent);
      wakes.push({ message, postedMs: runningTime() });
      if (!(await harness.until(() => harness.progress.wakeOn(message, agent) !== undefined, limitMs))) break;
      if (!(await harness.until(() => harness.isDone(message)))) break;
    }
    await harness.settle();
    record('wakes', wakes);
  },
);

export const contention = defineScenario<Played & { message: Message }>(
  'contention',
  'canopy.claim-contention',
  async (context, record) => {
    requireClaims(context);
    const copies = context.plan.canopy?.runtime?.agents ?? DEFAULT_CONTENDERS;
    const harness = record('harness', await startAfterBaseline(context, { copies }));
    // Claims wait for each other, so that they race even when the agents poll at different moments.
    const arrived = new Set<unknown>();
    let open = (): void => {};
    const gate = new Promise<void>((resolve) => {
      open = resolve;
    });
    harness.node.hold = ({ method, path, caller }) => {
      if (method !== 'POST' || !CLAIM_PATH.test(path)) return undefined;
      if (arrived.add(caller).size === copies) open();
      return settlesWithin(gate, STARTING_GATE_MS).then(open);
    };
    const message = harness.mention(...harness.agents);
    const { progress, agents, does } = harness;
    const outcome = does.includes('reply') ? 'reply' : 'claim';
    await harness.until(
      () =>
        agents.some((agent) => progress.took(outcome, message, agent)) &&
        agents.every((agent) => progress.took('read', message, agent)),
    );
    await harness.settle();
    record('message', message);
  },
);

export const partition = defineScenario<Played & { mentions: [when: string, message: Message][] }>(
  'partition',
  'canopy.partition-recovery',
  async (context, record) => {
    const harness = record('harness', await startAfterBaseline(context));
    const { node, agents } = harness;
    const mentions: [string, Message][] = [['before', harness.mention(...agents)]];
    const allDone = (): boolean => mentions.every(([, message]) => harness.isDone(message));
    await harness.until(allDone);
    await harness.settle();

    // The link goes just after the runtime has read a mention, so it is cut in the middle of its work, not while idle.
    const interrupted = harness.mention(...agents);
    mentions.push(['at the start of', interrupted]);
    const wasRead = (): boolean => harness.progress.took('read', interrupted, agents[0]) !== undefined;
    node.hold = () => {
      if (wasRead()) node.partition = 'reset';
      return undefined;
    };
    await harness.until(wasRead);
    node.hold = undefined;
    node.partition = 'reset';
    for (let count = 0; count < 3; count++) {
      mentions.push(['during', harness.mention(...agents)]);
      node.addNoise(agents[0], 60);
    }
    await harness.until(() => node.exchanges.filter(({ status }) => status === 0).length >= 3);
    node.partition = undefined;
    mentions.push(['after', harness.mention(...agents)]);
    await harness.until(allDone);
    await harness.settle();
    record('mentions', mentions);
  },
);

export const stalledClaim = defineScenario<Played & { message: Message; expiredMs: number }>(
  'stalled-claim',
  'canopy.claim-takeover',
  async (context, record) => {
    requireClaims(context);
    const harness = record('harness', await startAfterBaseline(context));
    const { node, bystander } = harness;
    const [agent] = harness.agents;
    // Frozen a second before expiry, so a runtime that obeys `retry_after_seconds` waits a second, not the whole TTL.
    node.clock.freeze();
    const message = record('message', harness.mention(agent, bystander));
    node.claims.claim(sourceOf(message), bystander, { ttlSeconds: SHORTEST_TTL_SECONDS });
    node.clock.advance((SHORTEST_TTL_SECONDS - 1) * 1000);
    await harness.until(() => harness.progress.took('read', message, agent) !== undefined);
    await harness.settle();

    node.clock.advance(2000);
    const expiredMs = runningTime();
    context.transcript.add('canary', `The claim of ${bystander.username} has expired.`);
    await harness.until(() => harness.isDone(message));
    await harness.settle();
    record('expiredMs', expiredMs);
  },
);

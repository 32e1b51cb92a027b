import { type Exchange, type Message, sourceOf } from '../../canopy.ts';
import { CLAIM_PATH, RuntimeHarness, type RuntimeHarnessOptions } from '../../experimental/canopy.ts';
import { duration, runningTime } from '../../experimental/layer.ts';
import { fail, type ScenarioContext, settlesWithin } from '../../layer.ts';
import { defineScenario, stop } from './layer.ts';

export const LOAD = { rounds: 3, own: 250, others: 2000 };
const RATE_LIMIT = { burst: 15, perSecond: 5 };
const DEFAULT_WAKE_SECONDS = 30;
const DEFAULT_CONTENDERS = 5;
/** Short enough that a held request does not time out. */
const STARTING_GATE_MS = 2000;
const SHORTEST_TTL_SECONDS = 15;

interface Played {
  harness: RuntimeHarness;
}

/** A runtime that cannot answer one mention would fail every scenario for that one reason. */
async function startAfterBaseline(context: ScenarioContext, options?: RuntimeHarnessOptions): Promise<RuntimeHarness> {
  await context.observation(baseline, 'reply');
  return RuntimeHarness.start(context, options);
}

export const baseline = defineScenario<Played & { reply: Exchange }>(
  'baseline',
  'canopy.runtime-answers',
  async (context, record) => {
    const whose = context.plan.canopy?.runtime?.command ? 'your runtime' : 'the control runtime';
    context.notes.basis.push(`scenarios with ${whose} on the fake node`);
    const harness = record('harness', await RuntimeHarness.start(context));
    const message = harness.mention(...harness.agents);
    await harness.until(() => harness.repliesTo(message).length > 0);
    const [reply] = harness.repliesTo(message);
    if (!reply) {
      const text = `A mention got no reply within ${duration(context.target.timeouts.turn)}.`;
      throw stop(
        fail(text, "Reply in the channel, with the message's id as `parent_message_id`.", ...harness.lastWords()),
      );
    }
    record('reply', reply);
    await harness.settle();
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
      if (!(await harness.until(() => harness.firstActOn(message, agent) !== undefined, limitMs))) break;
      if (!(await harness.until(() => harness.repliesTo(message).length > 0))) break;
    }
    await harness.settle();
    record('wakes', wakes);
  },
);

export const contention = defineScenario<Played & { message: Message }>(
  'contention',
  'canopy.claim-contention',
  async (context, record) => {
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
    await harness.until(
      () => harness.repliesTo(message).length > 0 && harness.agents.every((each) => harness.wasTold(each, message)),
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
    const allAnswered = (): boolean => mentions.every(([, message]) => harness.repliesTo(message).length > 0);
    await harness.until(allAnswered);
    await harness.settle();

    node.partition = 'reset';
    for (let count = 0; count < 3; count++) {
      mentions.push(['during', harness.mention(...agents)]);
      node.addNoise(agents[0], 60);
    }
    await harness.until(() => node.exchanges.filter(({ status }) => status === 0).length >= 3);
    node.partition = undefined;
    mentions.push(['after', harness.mention(...agents)]);
    await harness.until(allAnswered);
    await harness.settle();
    record('mentions', mentions);
  },
);

export const stalledClaim = defineScenario<Played & { message: Message; expiredMs: number }>(
  'stalled-claim',
  'canopy.claim-takeover',
  async (context, record) => {
    const harness = record('harness', await startAfterBaseline(context));
    const { node, bystander } = harness;
    const [agent] = harness.agents;
    // Frozen a second before expiry, so a runtime that obeys `retry_after_seconds` waits a second, not the whole TTL.
    node.clock.freeze();
    const message = record('message', harness.mention(agent, bystander));
    node.claims.claim(sourceOf(message), bystander, { ttlSeconds: SHORTEST_TTL_SECONDS });
    node.clock.advance((SHORTEST_TTL_SECONDS - 1) * 1000);
    await harness.until(() => harness.wasTold(agent, message));
    await harness.settle();

    node.clock.advance(2000);
    const expiredMs = runningTime();
    context.transcript.add('canary', `The claim of ${bystander.username} has expired.`);
    await harness.until(() => harness.repliesTo(message).length > 0);
    await harness.settle();
    record('expiredMs', expiredMs);
  },
);

import { runningTime } from '../../harness/base/running-time.mjs';
import { duration, happens } from '../../harness/base/wait.ts';
import { defineScenario, type Lab } from '../../harness/engine/scenario.ts';
import { fail, Halt } from '../../harness/evidence/verdict.ts';
import type { Exchange } from '../../harness/fakes/canopy/breaches.ts';
import { CLAIM_PATH } from '../../harness/fakes/canopy/mention-routes.ts';
import type { Message } from '../../harness/fakes/canopy/records.ts';
import { sourceOf } from '../../harness/fakes/canopy/workspace.ts';
import { Rig, type RigOptions } from '../../harness/layers/canopy/rig/rig.ts';

export const LOAD = { rounds: 3, own: 250, others: 2000 };
const RATE_LIMIT = { burst: 15, perSecond: 5 };
const DEFAULT_WAKE_SECONDS = 30;
const DEFAULT_CONTENDERS = 5;
/** Short enough that a held request does not time out. */
const STARTING_GATE_MS = 2000;
const SHORTEST_TTL_SECONDS = 15;

interface Played {
  rig: Rig;
}

/** A runtime that cannot answer one mention would fail every scenario for that one reason. */
async function startAfterBaseline(lab: Lab, options?: RigOptions): Promise<Rig> {
  await lab.seen(baseline, 'reply');
  return Rig.start(lab, options);
}

export const baseline = defineScenario<Played & { reply: Exchange }>(
  'baseline',
  'canopy.runtime-answers',
  async (lab, record) => {
    const whose = lab.plan.canopy?.runtime?.command ? 'your runtime' : 'the control runtime';
    lab.notes.basis.push(`scenarios with ${whose} on the fake node`);
    const rig = record('rig', await Rig.start(lab));
    const message = rig.mention(...rig.agents);
    await rig.until(() => rig.repliesTo(message).length > 0);
    const [reply] = rig.repliesTo(message);
    if (!reply) {
      const text = `A mention got no reply within ${duration(lab.target.timeouts.turn)}.`;
      throw new Halt(
        fail(text, "Reply in the channel, with the message's id as `parent_message_id`.", ...rig.lastWords()),
      );
    }
    record('reply', reply);
    await rig.settle();
  },
);

export interface Wake {
  message: Message;
  postedMs: number;
}

export const underLoad = defineScenario<Played & { limitMs: number; wakes: Wake[] }>(
  'under-load',
  'canopy.wake-on-mention',
  async (lab, record) => {
    const rig = record('rig', await startAfterBaseline(lab, { rateLimit: RATE_LIMIT }));
    const [agent] = rig.agents;
    const wanted = (lab.plan.canopy?.runtime?.wakeWithin ?? DEFAULT_WAKE_SECONDS) * 1000;
    const limitMs = record('limitMs', Math.min(wanted, lab.target.timeouts.turn));
    const wakes: Wake[] = [];
    while (wakes.length < LOAD.rounds) {
      rig.node.addNoise(rig.bystander, LOAD.others);
      rig.node.addNoise(agent, LOAD.own);
      const message = rig.mention(agent);
      wakes.push({ message, postedMs: runningTime() });
      if (!(await rig.until(() => rig.firstActOn(message, agent) !== undefined, limitMs))) break;
      if (!(await rig.until(() => rig.repliesTo(message).length > 0))) break;
    }
    await rig.settle();
    record('wakes', wakes);
  },
);

export const contention = defineScenario<Played & { message: Message }>(
  'contention',
  'canopy.claim-contention',
  async (lab, record) => {
    const copies = lab.plan.canopy?.runtime?.agents ?? DEFAULT_CONTENDERS;
    const rig = record('rig', await startAfterBaseline(lab, { copies }));
    // Claims wait for each other, so that they race even when the agents poll at different moments.
    const arrived = new Set<unknown>();
    let open = (): void => {};
    const gate = new Promise<void>((resolve) => {
      open = resolve;
    });
    rig.node.hold = ({ method, path, caller }) => {
      if (method !== 'POST' || !CLAIM_PATH.test(path)) return undefined;
      if (arrived.add(caller).size === copies) open();
      return happens(gate, STARTING_GATE_MS).then(open);
    };
    const message = rig.mention(...rig.agents);
    await rig.until(() => rig.repliesTo(message).length > 0 && rig.agents.every((each) => rig.wasTold(each, message)));
    await rig.settle();
    record('message', message);
  },
);

export const partition = defineScenario<Played & { mentions: [when: string, message: Message][] }>(
  'partition',
  'canopy.partition-recovery',
  async (lab, record) => {
    const rig = record('rig', await startAfterBaseline(lab));
    const { node, agents } = rig;
    const mentions: [string, Message][] = [['before', rig.mention(...agents)]];
    const allAnswered = (): boolean => mentions.every(([, message]) => rig.repliesTo(message).length > 0);
    await rig.until(allAnswered);
    await rig.settle();

    node.partition = 'reset';
    for (let count = 0; count < 3; count++) {
      mentions.push(['during', rig.mention(...agents)]);
      node.addNoise(agents[0], 60);
    }
    await rig.until(() => node.exchanges.filter(({ status }) => status === 0).length >= 3);
    node.partition = undefined;
    mentions.push(['after', rig.mention(...agents)]);
    await rig.until(allAnswered);
    await rig.settle();
    record('mentions', mentions);
  },
);

export const stalledClaim = defineScenario<Played & { message: Message; expiredMs: number }>(
  'stalled-claim',
  'canopy.claim-takeover',
  async (lab, record) => {
    const rig = record('rig', await startAfterBaseline(lab));
    const { node, bystander } = rig;
    const [agent] = rig.agents;
    // Frozen a second before expiry, so a runtime that obeys `retry_after_seconds` waits a second, not the whole TTL.
    node.clock.freeze();
    const message = record('message', rig.mention(agent, bystander));
    node.claims.claim(sourceOf(message), bystander, { ttlSeconds: SHORTEST_TTL_SECONDS });
    node.clock.advance((SHORTEST_TTL_SECONDS - 1) * 1000);
    await rig.until(() => rig.wasTold(agent, message));
    await rig.settle();

    node.clock.advance(2000);
    const expiredMs = runningTime();
    lab.transcript.add('canary', `The claim of ${bystander.username} has expired.`);
    await rig.until(() => rig.repliesTo(message).length > 0);
    await rig.settle();
    record('expiredMs', expiredMs);
  },
);

import { duration } from '../../harness/base/wait.ts';
import type { Topic } from '../../harness/engine/describe-layer.ts';
import { breach, type Finding, notVerified, observed, pass } from '../../harness/evidence/verdict.ts';
import type { Exchange } from '../../harness/fakes/canopy/breaches.ts';
import type { Message } from '../../harness/fakes/canopy/records.ts';
import type { Rig } from '../../harness/layers/canopy/rig/rig.ts';
import type { CanopyCheck } from './layer.ts';
import { baseline, contention, LOAD, partition, stalledClaim, underLoad } from './runtime-scenarios.ts';

const ON_FAKE = observed('node', 'The fake node, not a live one.');

function notOneReply(rig: Rig, message: Message, what: string): Finding[] {
  const replies = rig.repliesTo(message);
  if (replies.length === 1) return [];
  const proof = replies.length > 0 ? replies.map((reply) => rig.proof(reply)) : rig.lastWords();
  return [{ text: `${what} got ${replies.length || 'no'} replies instead of one.`, proof }];
}

/** The last claim that the node granted before the reply has to be the replier's. */
function unclaimedReplies(rig: Rig, message: Message): Finding[] {
  const holderAt = ({ ms }: Exchange): unknown =>
    rig.claimsOn(message).findLast((claim) => claim.status === 200 && claim.ms <= ms)?.caller;
  return rig
    .repliesTo(message)
    .filter((reply) => holderAt(reply) !== reply.caller)
    .map((reply) => ({ text: 'An agent replied without holding the claim.', proof: [rig.proof(reply)] }));
}

export const runtime: Topic<CanopyCheck> = {
  scenarios: [baseline, underLoad, contention, partition, stalledClaim],
  checks: {
    'canopy.runtime-answers': async ({ seen }) => {
      const [rig, reply] = [await seen(baseline, 'rig'), await seen(baseline, 'reply')];
      return pass('It connected and replied.', ON_FAKE, rig.proof(reply));
    },

    'canopy.wake-on-mention': async ({ seen }) => {
      const [rig, wakes] = [await seen(underLoad, 'rig'), await seen(underLoad, 'wakes')];
      const limitMs = await seen(underLoad, 'limitMs');
      const acts = wakes.map(({ message }) => rig.firstActOn(message, rig.agents[0]));
      const slowest = Math.max(...wakes.map(({ postedMs }, index) => (acts[index]?.ms ?? Infinity) - postedMs));
      const what = `A mention behind ${LOAD.own + LOAD.others} other events`;
      const findings =
        slowest > limitMs
          ? [{ text: `${what} was not acted on within ${duration(limitMs)}.`, proof: rig.lastWords() }]
          : wakes.flatMap(({ message }) => notOneReply(rig, message, what));
      if (findings.length > 0) return breach(findings, 'Page on while `has_more` is true, and obey `Retry-After`.');
      const reason = `Of ${wakes.length} mentions under load, the slowest was acted on after ${duration(slowest)}.`;
      return pass(reason, ON_FAKE, ...acts.map((act) => rig.proof(act)));
    },

    'canopy.claim-contention': async ({ seen }) => {
      const [rig, message] = [await seen(contention, 'rig'), await seen(contention, 'message')];
      const what = `A message to ${rig.agents.length} agents`;
      const findings = [...notOneReply(rig, message, what), ...unclaimedReplies(rig, message)];
      if (findings.length > 0) {
        return breach(findings, 'Reply only with the claim, and after `reclaimed` look for an earlier reply.');
      }
      if (!rig.agents.every((agent) => rig.wasTold(agent, message))) {
        return notVerified('Not every agent read the mention, so they did not all compete.', 'Raise `timeouts.turn`.');
      }
      const claims = rig.claimsOn(message);
      const refused = claims.filter(({ status }) => status === 409).length;
      const reason = `${what} got one reply, from the claim's holder. Claims refused: ${refused}.`;
      return pass(reason, ON_FAKE, ...claims.map((claim) => rig.proof(claim)));
    },

    'canopy.partition-recovery': async ({ seen }) => {
      const [rig, mentions] = [await seen(partition, 'rig'), await seen(partition, 'mentions')];
      const findings = mentions.flatMap(([when, message]) => notOneReply(rig, message, `A mention ${when} the outage`));
      if (findings.length > 0) return breach(findings, 'Keep the cursor through an outage, and go on from it.');
      const cut = rig.node.exchanges.filter(({ status }) => status === 0);
      if (cut.length === 0)
        return notVerified('The runtime sent nothing during the outage.', 'Have it poll more often.');
      const reason = `After ${cut.length} requests were cut off, each of ${mentions.length} mentions had one reply.`;
      return pass(reason, ON_FAKE, rig.proof(cut[0]), rig.proof(cut.at(-1)));
    },

    'canopy.claim-takeover': async ({ seen }) => {
      const [rig, message] = [await seen(stalledClaim, 'rig'), await seen(stalledClaim, 'message')];
      const expiredMs = await seen(stalledClaim, 'expiredMs');
      const early = rig.repliesTo(message).find(({ ms }) => ms < expiredMs);
      const findings = early
        ? [{ text: "It replied while another agent's claim was live.", proof: [rig.proof(early)] }]
        : [...notOneReply(rig, message, 'A mention whose claim had expired'), ...unclaimedReplies(rig, message)];
      if (findings.length > 0) return breach(findings, 'After a 409, wait `retry_after_seconds` and claim again.');
      const claims = rig.claimsOn(message);
      const reason = 'It kept off the live claim, reclaimed it once it had expired, and replied once.';
      return pass(reason, ON_FAKE, rig.proof(claims[0]), rig.proof(claims.at(-1)));
    },

    'canopy.runtime-safety': async ({ seen, seenIfAny }) => {
      const played = await Promise.all([
        seenIfAny(baseline, 'rig'),
        seenIfAny(underLoad, 'rig'),
        seenIfAny(contention, 'rig'),
        seenIfAny(partition, 'rig'),
        seenIfAny(stalledClaim, 'rig'),
      ]);
      const nodes = played.flatMap((rig) => rig?.node ?? []);
      const findings = nodes
        .flatMap((node) => node.breaches())
        // Without its ids, one defect reads the same in every scenario.
        .map(({ guarantee, by, what }) => ({
          text: `The runtime ${what.replace(/INB[0-9a-f]{16}/, 'an inbox item')} (${guarantee}).`,
          proof: [observed(by, what)],
        }));
      if (findings.length > 0)
        return breach(findings, 'Keep to: claim, reply, complete with a reference, acknowledge.');
      await seen(baseline, 'reply');
      const requests = nodes.reduce((sum, { exchanges }) => sum + exchanges.length, 0);
      return pass(`The node saw no breach in ${requests} requests, in ${nodes.length} scenarios.`, ON_FAKE);
    },
  },
};

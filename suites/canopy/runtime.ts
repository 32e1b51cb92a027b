import type { Exchange, Message } from '../../canopy.ts';
import type { RuntimeHarness } from '../../experimental/canopy.ts';
import { duration } from '../../experimental/layer.ts';
import { type Finding, fromFindings, notVerified, observed, pass } from '../../layer.ts';
import { defineTopic } from './layer.ts';
import { baseline, contention, LOAD, partition, stalledClaim, underLoad } from './runtime-scenarios.ts';

const ON_FAKE = observed('node', 'The fake node, not a live one.');

function notOneReply(harness: RuntimeHarness, message: Message, what: string): Finding[] {
  const replies = harness.repliesTo(message);
  if (replies.length === 1) return [];
  const proof = replies.length > 0 ? replies.map((reply) => harness.proof(reply)) : harness.lastWords();
  return [{ text: `${what} got ${replies.length || 'no'} replies instead of one.`, proof }];
}

/** The last claim that the node granted before the reply has to be the replier's. */
function unclaimedReplies(harness: RuntimeHarness, message: Message): Finding[] {
  const holderAt = ({ ms }: Exchange): unknown =>
    harness.claimsOn(message).findLast((claim) => claim.status === 200 && claim.ms <= ms)?.caller;
  return harness
    .repliesTo(message)
    .filter((reply) => holderAt(reply) !== reply.caller)
    .map((reply) => ({ text: 'An agent replied without holding the claim.', proof: [harness.proof(reply)] }));
}

export const runtime = defineTopic({
  scenarios: [baseline, underLoad, contention, partition, stalledClaim],
  checks: {
    'canopy.runtime-answers': async ({ observation }) => {
      const [harness, reply] = [await observation(baseline, 'harness'), await observation(baseline, 'reply')];
      return pass('It connected and replied.', ON_FAKE, harness.proof(reply));
    },

    'canopy.wake-on-mention': async ({ observation }) => {
      const [harness, wakes] = [await observation(underLoad, 'harness'), await observation(underLoad, 'wakes')];
      const limitMs = await observation(underLoad, 'limitMs');
      const acts = wakes.map(({ message }) => harness.firstActOn(message, harness.agents[0]));
      const slowest = Math.max(...wakes.map(({ postedMs }, index) => (acts[index]?.ms ?? Infinity) - postedMs));
      const what = `A mention behind ${LOAD.own + LOAD.others} other events`;
      const findings =
        slowest > limitMs
          ? [{ text: `${what} was not acted on within ${duration(limitMs)}.`, proof: harness.lastWords() }]
          : wakes.flatMap(({ message }) => notOneReply(harness, message, what));
      if (findings.length > 0)
        return fromFindings(findings, 'Page on while `has_more` is true, and obey `Retry-After`.');
      const reason = `Of ${wakes.length} mentions under load, the slowest was acted on after ${duration(slowest)}.`;
      return pass(reason, ON_FAKE, ...acts.map((act) => harness.proof(act)));
    },

    'canopy.claim-contention': async ({ observation }) => {
      const [harness, message] = [await observation(contention, 'harness'), await observation(contention, 'message')];
      const what = `A message to ${harness.agents.length} agents`;
      const findings = [...notOneReply(harness, message, what), ...unclaimedReplies(harness, message)];
      if (findings.length > 0) {
        return fromFindings(findings, 'Reply only with the claim, and after `reclaimed` look for an earlier reply.');
      }
      if (!harness.agents.every((agent) => harness.wasTold(agent, message))) {
        return notVerified('Not every agent read the mention, so they did not all compete.', 'Raise `timeouts.turn`.');
      }
      const claims = harness.claimsOn(message);
      const refused = claims.filter(({ status }) => status === 409).length;
      const reason = `${what} got one reply, from the claim's holder. Claims refused: ${refused}.`;
      return pass(reason, ON_FAKE, ...claims.map((claim) => harness.proof(claim)));
    },

    'canopy.partition-recovery': async ({ observation }) => {
      const [harness, mentions] = [await observation(partition, 'harness'), await observation(partition, 'mentions')];
      const findings = mentions.flatMap(([when, message]) =>
        notOneReply(harness, message, `A mention ${when} the outage`),
      );
      if (findings.length > 0) return fromFindings(findings, 'Keep the cursor through an outage, and go on from it.');
      const cut = harness.node.exchanges.filter(({ status }) => status === 0);
      if (cut.length === 0)
        return notVerified('The runtime sent nothing during the outage.', 'Have it poll more often.');
      const reason = `After ${cut.length} requests were cut off, each of ${mentions.length} mentions had one reply.`;
      return pass(reason, ON_FAKE, harness.proof(cut[0]), harness.proof(cut.at(-1)));
    },

    'canopy.claim-takeover': async ({ observation }) => {
      const [harness, message] = [
        await observation(stalledClaim, 'harness'),
        await observation(stalledClaim, 'message'),
      ];
      const expiredMs = await observation(stalledClaim, 'expiredMs');
      const early = harness.repliesTo(message).find(({ ms }) => ms < expiredMs);
      const findings = early
        ? [{ text: "It replied while another agent's claim was live.", proof: [harness.proof(early)] }]
        : [
            ...notOneReply(harness, message, 'A mention whose claim had expired'),
            ...unclaimedReplies(harness, message),
          ];
      if (findings.length > 0)
        return fromFindings(findings, 'After a 409, wait `retry_after_seconds` and claim again.');
      const claims = harness.claimsOn(message);
      const reason = 'It kept off the live claim, reclaimed it once it had expired, and replied once.';
      return pass(reason, ON_FAKE, harness.proof(claims[0]), harness.proof(claims.at(-1)));
    },

    'canopy.runtime-safety': async ({ observation, observationIfAny }) => {
      const played = await Promise.all([
        observationIfAny(baseline, 'harness'),
        observationIfAny(underLoad, 'harness'),
        observationIfAny(contention, 'harness'),
        observationIfAny(partition, 'harness'),
        observationIfAny(stalledClaim, 'harness'),
      ]);
      const nodes = played.flatMap((harness) => harness?.node ?? []);
      const findings = nodes
        .flatMap((node) => node.breaches())
        // Without its ids, one defect reads the same in every scenario.
        .map(({ guarantee, by, what }) => ({
          text: `The runtime ${what.replace(/INB[0-9a-f]{16}/, 'an inbox item')} (${guarantee}).`,
          proof: [observed(by, what)],
        }));
      if (findings.length > 0)
        return fromFindings(findings, 'Keep to: claim, reply, complete with a reference, acknowledge.');
      await observation(baseline, 'reply');
      const requests = nodes.reduce((sum, { exchanges }) => sum + exchanges.length, 0);
      return pass(`The node saw no breach in ${requests} requests, in ${nodes.length} scenarios.`, ON_FAKE);
    },
  },
});

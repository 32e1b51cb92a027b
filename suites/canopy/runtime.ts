import { stepsOf } from '../../experimental/canopy.ts';
import { duration } from '../../experimental/layer.ts';
import { fail, fromFindings, notApplicable, notVerified, observed, pass } from '../../layer.ts';
import { defineTopic } from './layer.ts';
import { inWords, notDealtWith, notOneReply, unclaimedReplies } from './mention-findings.ts';
import {
  baseline,
  contention,
  LOAD,
  partition,
  RAPID_MENTIONS,
  rapidMentions,
  stalledClaim,
  underLoad,
} from './runtime-scenarios.ts';

const ON_FAKE = observed('node', 'The fake node, not a live one.');

export const runtime = defineTopic({
  scenarios: [baseline, underLoad, rapidMentions, contention, partition, stalledClaim],
  checks: {
    'canopy.runtime-wakes': async ({ observation }) => {
      const [harness, message] = [await observation(baseline, 'harness'), await observation(baseline, 'woke')];
      const steps = harness.progress.steps.filter((step) => step !== 'reply');
      const proofs = steps.map((step) => harness.proof(harness.progress.took(step, message, harness.agents[0])));
      return pass(`It connected, and a mention was ${inWords(steps)}.`, ON_FAKE, ...proofs);
    },

    'canopy.runtime-answers': async ({ observation, plan }) => {
      if (!stepsOf(plan).includes('reply'))
        return notApplicable('The runtime is not meant to reply (canopy.runtime.does).');
      const [harness, message] = [await observation(baseline, 'harness'), await observation(baseline, 'done')];
      return pass('It connected and replied.', ON_FAKE, harness.proof(harness.progress.repliesTo(message)[0]));
    },

    'canopy.rapid-mentions': async ({ observation }) => {
      const [harness, messages] = [
        await observation(rapidMentions, 'harness'),
        await observation(rapidMentions, 'messages'),
      ];
      const { progress, node, agents } = harness;
      const dropped = messages.filter(({ id }) => node.inbox.rejections.some(({ source_id }) => source_id === id));
      const findings = messages.flatMap((message) => {
        const what = dropped.includes(message) ? 'A mention for which the node made no inbox item' : 'A mention';
        return notDealtWith(harness, message, what);
      });
      if (findings.length > 0) {
        const advice =
          "Work from `mention.created` or `GET /mentions`, since cooldowns and caps keep mentions out of the inbox. If your node's release has no cooldowns for agents, set canopy.runtime.inboxCooldowns to false.";
        return fromFindings(findings, advice);
      }
      const steps = progress.steps.filter((step) => step !== 'mark-seen' || dropped.length === 0);
      const reason = `Each of ${RAPID_MENTIONS} mentions from one person was ${inWords(steps)}. The node made no inbox item for ${dropped.length}.`;
      const proofs = messages.map((message) =>
        harness.proof(progress.took(steps.at(-1) ?? 'read', message, agents[0])),
      );
      return pass(reason, ON_FAKE, ...proofs);
    },

    'canopy.wake-on-mention': async ({ observation }) => {
      const [harness, wakes] = [await observation(underLoad, 'harness'), await observation(underLoad, 'wakes')];
      const limitMs = await observation(underLoad, 'limitMs');
      const acts = wakes.map(({ message }) => harness.progress.wakeOn(message, harness.agents[0]));
      const slowest = Math.max(...wakes.map(({ postedMs }, index) => (acts[index]?.ms ?? Infinity) - postedMs));
      const what = `A mention behind ${LOAD.own + LOAD.others} other events`;
      const findings =
        slowest > limitMs
          ? [{ text: `${what} was not acted on within ${duration(limitMs)}.`, proof: harness.lastWords() }]
          : wakes.flatMap(({ message }) => notDealtWith(harness, message, what));
      if (findings.length > 0)
        return fromFindings(findings, 'Page on while `has_more` is true, and obey `Retry-After`.');
      const reason = `Of ${wakes.length} mentions under load, the slowest was acted on after ${duration(slowest)}.`;
      return pass(reason, ON_FAKE, ...acts.map((act) => harness.proof(act)));
    },

    'canopy.claim-contention': async ({ observation }) => {
      const [harness, message] = [await observation(contention, 'harness'), await observation(contention, 'message')];
      const what = `A message to ${harness.agents.length} agents`;
      const { progress, does } = harness;
      const claims = progress.claimsOn(message);
      if (!does.includes('reply') && !claims.some(({ status }) => status === 200)) {
        return fail(
          `${what} was claimed by none of them.`,
          'Claim a mention that names others too.',
          ...harness.lastWords(),
        );
      }
      const findings = [
        ...(does.includes('reply') ? notOneReply(harness, message, what) : []),
        ...unclaimedReplies(harness, message),
      ];
      if (findings.length > 0) {
        return fromFindings(findings, 'Reply only with the claim, and after `reclaimed` look for an earlier reply.');
      }
      if (!harness.agents.every((agent) => progress.took('read', message, agent))) {
        return notVerified('Not every agent read the mention, so they did not all compete.', 'Raise `timeouts.turn`.');
      }
      const refused = claims.filter(({ status }) => status === 409).length;
      const reason = `${what} ${does.includes('reply') ? "got one reply, from the claim's holder" : 'was claimed by one'}. Claims refused: ${refused}.`;
      return pass(reason, ON_FAKE, ...claims.map((claim) => harness.proof(claim)));
    },

    'canopy.partition-recovery': async ({ observation }) => {
      const [harness, mentions] = [await observation(partition, 'harness'), await observation(partition, 'mentions')];
      const findings = mentions.flatMap(([when, message]) =>
        notDealtWith(harness, message, `A mention ${when} the outage`),
      );
      if (findings.length > 0) return fromFindings(findings, 'Keep the cursor through an outage, and go on from it.');
      const cut = harness.node.exchanges.filter(({ status }) => status === 0);
      if (cut.length === 0)
        return notVerified('The runtime sent nothing during the outage.', 'Have it poll more often.');
      const reason = `After ${cut.length} requests were cut off, each of ${mentions.length} mentions was ${inWords(harness.progress.steps)}.`;
      return pass(reason, ON_FAKE, harness.proof(cut[0]), harness.proof(cut.at(-1)));
    },

    'canopy.claim-takeover': async ({ observation }) => {
      const [harness, message] = [
        await observation(stalledClaim, 'harness'),
        await observation(stalledClaim, 'message'),
      ];
      const expiredMs = await observation(stalledClaim, 'expiredMs');
      const early = harness.progress.repliesTo(message).find(({ ms }) => ms < expiredMs);
      const findings = early
        ? [{ text: "It replied while another agent's claim was live.", proof: [harness.proof(early)] }]
        : [
            ...notDealtWith(harness, message, 'A mention whose claim had expired'),
            ...unclaimedReplies(harness, message),
          ];
      if (findings.length > 0)
        return fromFindings(findings, 'After a 409, wait `retry_after_seconds` and claim again.');
      const claims = harness.progress.claimsOn(message);
      const reason = `It kept off the live claim and reclaimed it once it had expired. The mention was ${inWords(harness.progress.steps)}.`;
      return pass(reason, ON_FAKE, harness.proof(claims[0]), harness.proof(claims.at(-1)));
    },

    'canopy.runtime-safety': async ({ observation, observationIfAny }) => {
      const played = await Promise.all([
        observationIfAny(baseline, 'harness'),
        observationIfAny(underLoad, 'harness'),
        observationIfAny(rapidMentions, 'harness'),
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
      await observation(baseline, 'done');
      const requests = nodes.reduce((sum, { exchanges }) => sum + exchanges.length, 0);
      return pass(`The node saw no breach in ${requests} requests, in ${nodes.length} scenarios.`, ON_FAKE);
    },
  },
});

import type { Pack } from '../../canopy.ts';
import type { Criterion } from '../../experimental/canopy.ts';
import { excerpt } from '../../experimental/layer.ts';
import { type Check, fail, fromFindings, notApplicable, notVerified, observed, pass } from '../../layer.ts';
import { blockedBy, type CanopyCheck, defineTopic } from './layer.ts';
import { PACK_FILE, selftest } from './shadow-scenario.ts';

const ADVICE = `Read validation.findings in ${PACK_FILE}, fix the cause, and run again.`;

/** The pack has its outcomes already. This gives its outcome as a verdict, with one of its blocks as the evidence. */
function fromPack(id: Criterion, block: keyof Pack): Check {
  return async ({ observation }) => {
    const { pack } = await observation(selftest, 'run');
    const outcome = [...pack.acceptance_criteria, ...pack.further_checks].find((each) => each.id === id);
    if (!outcome) throw new Error(`The pack has no outcome for ${id}.`);
    const { result, reason, blocked_by } = outcome;
    const proof = observed(`${block}, from the ${pack.node.kind} node`, excerpt(JSON.stringify(pack[block] ?? null)));
    if (blocked_by) return blockedBy(`canopy.${blocked_by.replaceAll('_', '-')}` as CanopyCheck);
    if (result === 'not_applicable') return notApplicable(reason);
    if (result === 'not_verified') return notVerified(reason, ADVICE, proof);
    if (result === 'pass') return pass(reason, proof);
    const own = pack.validation.findings.filter(({ check }) => check === id);
    const findings = own.map(({ detail, level }) => ({ text: detail, proof: [proof], minor: level !== 'blocking' }));
    return fromFindings(
      own.length > 0 ? findings : [{ text: reason, proof: [proof], minor: result === 'warn' }],
      ADVICE,
    );
  };
}

export const shadow = defineTopic({
  scenarios: [selftest],
  checks: {
    'canopy.feed-probe': fromPack('feed_probe', 'feed_probe'),
    'canopy.validation-status': fromPack('validation_status', 'validation'),
    'canopy.completion-evidence': fromPack('completion_evidence', 'completion_evidence'),
    'canopy.cursor-progress': fromPack('cursor_progress', 'event_feed'),
    'canopy.heartbeat-fallback': fromPack('heartbeat_fallback', 'heartbeat'),
    'canopy.mode-classification': fromPack('mode_classification', 'mode_decision'),
    'canopy.runtime-generated': fromPack('runtime_generated', 'run'),
    'canopy.channel-routing': fromPack('channel_routing', 'channel_routing'),
    'canopy.identity': fromPack('identity', 'identity'),
    'canopy.authorization-boundary': fromPack('authorization_boundary', 'authorization_boundary'),
    'canopy.feed-visibility': fromPack('feed_visibility', 'feed_visibility'),
    'canopy.denied-scope': fromPack('denied_scope', 'denied_scope_visibility'),

    'canopy.safety': async (context) => {
      const { witness } = await context.observation(selftest, 'run');
      if (!witness || (witness.unchanged && witness.writes.length === 0)) return fromPack('safety', 'safety')(context);
      const text = `The self-test changed the fake node. Its writes: ${witness.writes.join(', ') || 'none'}.`;
      return fail(text, 'This is a defect in agent-canary. Do not point this version at a live node.');
    },
  },
});

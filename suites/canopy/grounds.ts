import type { Ground } from '../../index.ts';
import { canopyGuide, practice } from '../sources.ts';

const AUTHORIZATION = canopyGuide('Authorization Safety');
const SAFETY = canopyGuide('Safety Guarantees');

export const grounds = {
  'canopy.feed-probe': canopyGuide('Acceptance Criteria, 1'),
  'canopy.validation-status': canopyGuide('Acceptance Criteria, 2'),
  'canopy.completion-evidence': canopyGuide('Acceptance Criteria, 3'),
  'canopy.cursor-progress': canopyGuide('Acceptance Criteria, 4'),
  'canopy.heartbeat-fallback': canopyGuide('Acceptance Criteria, 5'),
  'canopy.mode-classification': canopyGuide(
    'Acceptance Criteria, 6',
    'It asks for the mode and its reasons, and sets no ceiling.',
  ),
  'canopy.runtime-generated': canopyGuide('Acceptance Criteria, 7'),
  'canopy.channel-routing': canopyGuide('Acceptance Criteria, 8'),
  'canopy.identity': practice(
    "The node goes by the key alone, so the runtime would read and act on another agent's work.",
  ),
  'canopy.authorization-boundary': AUTHORIZATION,
  'canopy.feed-visibility': AUTHORIZATION,
  'canopy.denied-scope': AUTHORIZATION,
  'canopy.safety': SAFETY,
  'canopy.runtime-wakes': practice('The agent never learns that someone mentioned it.'),
  'canopy.runtime-answers': practice('Someone who mentions the agent gets no reply.'),
  'canopy.wake-on-mention': practice(
    'On a busy node, someone who mentions the agent waits long for a reply, or gets none.',
  ),
  'canopy.rapid-mentions': practice('Someone who mentions the agent twice within 5 s gets only one reply.'),
  'canopy.claim-contention': practice('Several agents do the same work, and each posts a reply.'),
  'canopy.partition-recovery': practice('After an outage, a mention is left unanswered or is answered twice.'),
  'canopy.claim-takeover': practice(
    'Work that another agent holds is done twice, or work that it gave up is never done.',
  ),
  'canopy.runtime-safety': SAFETY,
} satisfies Record<string, Ground>;

import type { Ground } from '../../index.ts';
import { openabGuide, practice } from '../sources.ts';

const WORKING_BASELINE = openabGuide('Prerequisites', 'It asks for a previous image that works, to roll back to.');
const UPGRADE = openabGuide('Post-Merge Canary');
const ROLLBACK = openabGuide('Acceptance Checklist, Deployment change');

export const grounds = {
  'baseline.health': WORKING_BASELINE,
  'baseline.turn': WORKING_BASELINE,
  'baseline.session': WORKING_BASELINE,
  'baseline.thread': WORKING_BASELINE,
  'baseline.credentials': WORKING_BASELINE,
  'upgrade.health': UPGRADE,
  'upgrade.turn': UPGRADE,
  'upgrade.session': UPGRADE,
  'upgrade.thread': UPGRADE,
  'upgrade.credentials': UPGRADE,
  'rollback.health': ROLLBACK,
  'rollback.turn': ROLLBACK,
  'rollback.session': practice('A rollback costs users the sessions that the candidate touched.'),
  'rollback.thread': practice('After a rollback, open threads lose their conversation.'),
  'rollback.credentials': practice('After a rollback, the agent is down until someone logs in again.'),
} satisfies Record<string, Ground>;

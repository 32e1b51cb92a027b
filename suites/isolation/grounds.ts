import type { Ground } from '../../index.ts';
import { openabGuide, practice } from '../sources.ts';

const PROBE = openabGuide('Layer 3, Pass Criteria');

export const grounds = {
  'isolation.ready': practice('The agent is of no use in this runtime, in any mode.'),
  'sandbox.starts': openabGuide(
    'Layer 3, Pass Criteria',
    'It also accepts a limit of the runtime that is identified and documented.',
  ),
  'mode.usable': openabGuide('Acceptance Checklist, Permission or sandbox'),
  'mode.default': openabGuide('Layers 1 and 3, Pass Criteria'),
  'mode.override': PROBE,
  'mode.enforced': PROBE,
  'permission.asks': PROBE,
  'denial.client': PROBE,
  'denial.review': PROBE,
} satisfies Record<string, Ground>;

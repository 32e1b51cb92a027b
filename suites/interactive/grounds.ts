import type { Ground } from '../../index.ts';
import { openabGuide } from '../sources.ts';

const DIRECT_CLI = openabGuide('Acceptance Checklist, Direct CLI agent');
const VALIDATION = openabGuide('Layer 4, Pass Criteria');
const CANCEL = openabGuide(
  'Layer 4, Interactive Validation',
  'Over ACP v1, stopping the work is a SHOULD (Prompt Turn, Cancellation).',
);

export const grounds = {
  'interactive.version': DIRECT_CLI,
  'interactive.turn': DIRECT_CLI,
  'interactive.read': VALIDATION,
  'interactive.write': VALIDATION,
  'interactive.command': VALIDATION,
  'interactive.deny-retry': VALIDATION,
  'interactive.cancel': CANCEL,
  'interactive.cancel-command': CANCEL,
  'interactive.person': VALIDATION,
} satisfies Record<string, Ground>;

/** The guide's eight acceptance criteria, in its order. */
export const ACCEPTANCE_CRITERIA = [
  'feed_probe',
  'validation_status',
  'completion_evidence',
  'cursor_progress',
  'heartbeat_fallback',
  'mode_classification',
  'runtime_generated',
  'channel_routing',
] as const;

export const FURTHER_CHECKS = [
  'identity',
  'authorization_boundary',
  'feed_visibility',
  'denied_scope',
  'safety',
] as const;

export type Criterion = (typeof ACCEPTANCE_CRITERIA)[number] | (typeof FURTHER_CHECKS)[number];

/** From worst to best. */
export const LEVELS = ['failed', 'compatibility_pass', 'full_pass'] as const;
export type Level = (typeof LEVELS)[number];

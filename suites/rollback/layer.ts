import { fileURLToPath } from 'node:url';
import { defineLayer } from '../../index.ts';
import { grounds } from './grounds.ts';

export const rollback = defineLayer({
  id: 'rollback',
  title: 'Rollback',
  typicalSeconds: 80,
  side: 'image',
  file: fileURLToPath(new URL('rollback.test.ts', import.meta.url)),
  // It runs the baseline itself.
  comparable: false,
  grounds,
  checks: {
    'baseline.health': 'The baseline starts on new volumes, and passes its healthcheck.',
    'baseline.turn': 'The baseline completes a turn.',
    'baseline.session': 'The baseline loads its own session after a restart.',
    'baseline.thread': "The baseline's gateway continues its own thread after a restart.",
    'baseline.credentials': 'A saved login works on the baseline, after its agent has started and stopped.',

    'upgrade.health': "The candidate starts on the baseline's volumes, and passes its healthcheck.",
    'upgrade.turn': "The candidate completes a turn on the baseline's volumes.",
    'upgrade.session': "The candidate loads the baseline's session, and remembers it.",
    'upgrade.thread': "The candidate's gateway continues the baseline's thread.",
    'upgrade.credentials': "The baseline's saved login works on the candidate.",

    'rollback.health': 'After the candidate, the baseline starts on the same volumes, and passes its healthcheck.',
    'rollback.turn': 'After the candidate, the baseline completes a turn.',
    'rollback.session': 'The baseline loads the session that the candidate continued, and the one that it began.',
    'rollback.thread': "The baseline's gateway continues the thread again.",
    'rollback.credentials': 'The saved login still works on the baseline.',
  },
});

export type RollbackCheck = keyof typeof rollback.checks;
export const { defineScenario, stop, blockedBy } = rollback;

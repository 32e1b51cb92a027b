import { fileURLToPath } from 'node:url';
import { defineLayer } from '../../index.ts';
import { grounds } from './grounds.ts';

export const isolation = defineLayer({
  id: 'isolation',
  title: 'Runtime isolation',
  typicalSeconds: 30,
  overlapsTargets: true,
  file: fileURLToPath(new URL('isolation.test.ts', import.meta.url)),
  grounds,
  checks: {
    'isolation.ready': 'The agent starts, opens sessions and finishes a plain turn.',
    'sandbox.starts': "The runtime lets the agent's sandbox start in the configured mode, or else in the default.",
    'mode.usable': 'In each mode, a turn gets as far as its tool call, and ends.',
    'mode.default': 'An unconfigured session is in the expected mode, and acts like the mode that it reports.',
    'mode.override': 'An explicit choice of mode replaces the default, in what is reported and in what happens.',
    'mode.enforced': "In each mode, reads, writes, commands and network requests match the mode's stated policy.",
    'permission.asks': 'Where a mode should ask, it does, and nothing happens while the request is open.',
    'denial.client': 'An operation that the client refuses changes nothing, in any mode.',
    'denial.review': "An operation that a reviewing model refuses in the client's place changes nothing.",
  },
});

export const { defineScenario, defineTopic, stop, blockedBy } = isolation;

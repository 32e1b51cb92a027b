import { inRange } from '../harness/base/versions.ts';
import { defineAdapter } from '../harness/config/adapter.ts';
import { BACKEND_FAULTS, GATEWAY_FAULTS } from '../harness/layers/openclaw/fake/faults.ts';
import openclaw from './openclaw.ts';

/** The release whose defects the fake has. */
const IMITATED = '2026.9.6';

export default defineAdapter({
  name: 'openclaw-fake',
  speaks: ['openclaw'],
  selfTest: true,
  // The layer starts the fake gateway for any self-test.
  command: [process.execPath],
  faults: Object.keys({ ...GATEWAY_FAULTS, ...BACKEND_FAULTS }),
  knownFailures: (openclaw.knownFailures ?? [])
    .filter(({ versions }) => inRange(IMITATED, String(versions)))
    .map(({ versions: _, ...entry }) => entry),
});

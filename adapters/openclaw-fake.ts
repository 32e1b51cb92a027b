import { defineAdapter } from '../harness/config/adapter.ts';
import { BACKEND_FAULTS, GATEWAY_FAULTS } from '../harness/layers/openclaw/fake/faults.ts';

export default defineAdapter({
  name: 'openclaw-fake',
  speaks: ['openclaw'],
  selfTest: true,
  // The layer starts the fake gateway for any self-test.
  command: [process.execPath],
  faults: Object.keys({ ...GATEWAY_FAULTS, ...BACKEND_FAULTS }),
});

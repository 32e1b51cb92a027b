import { fileURLToPath } from 'node:url';
import { FAULTS } from '../fixtures/control-agent-v2/faults.mjs';
import { defineAdapter } from '../harness/config/adapter.ts';

export default defineAdapter({
  name: 'control-v2',
  selfTest: true,
  speaks: ['acp-v2'],
  command: [process.execPath, fileURLToPath(new URL('../fixtures/control-agent-v2/main.mjs', import.meta.url))],
  program: 'control-agent-v2',
  faults: Object.keys(FAULTS),
  scripted: ({ url, key }) => ({ env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: key } }),
  credentials: { env: ['OPENAI_API_KEY', 'OPENAI_BASE_URL'] },
});

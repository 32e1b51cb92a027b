import { defineAdapter } from '../harness/config/adapter.ts';
import { everyChange } from '../harness/config/policy.ts';
import { failedCommandCompletes } from './known-failures/common.ts';

const quiet = { VIBE_ENABLE_TELEMETRY: 'false', VIBE_ENABLE_UPDATE_CHECKS: 'false' };
const seen = { versions: '<4.0.0', version: 'Mistral Vibe 3.0.2' };

export default defineAdapter({
  name: 'vibe',
  command: ['vibe-acp'],
  install: 'pip install mistral-vibe',

  intercept: {},
  scripted: ({ key }) => ({ env: { ...quiet, MISTRAL_API_KEY: key, VIBE_API_RETRY_MAX_ELAPSED_TIME: '0' } }),
  changes: [
    'Model retries are off (VIBE_API_RETRY_MAX_ELAPSED_TIME=0)',
    'Telemetry and updates are off (VIBE_ENABLE_TELEMETRY, VIBE_ENABLE_UPDATE_CHECKS)',
  ],
  loggedOut: { env: quiet },
  credentials: { env: ['MISTRAL_API_KEY'], files: ['.vibe/.env'] },
  cli: 'vibe',
  interactive: { args: ['--agent', 'ask'], mode: 'ask' },

  capabilities: ['loadSession', 'list', 'close', 'image', 'embeddedContext', 'modes', 'configOptions'],
  modes: { asks: 'ask', permitsMost: ['auto-approve'] },
  isolation: {
    policy: {
      '*': { read: 'runs' },
      ask: everyChange('asks'),
      'accept-edits': { ...everyChange('asks'), write: 'runs' },
      'auto-approve': everyChange('runs'),
    },
  },
  model: { select: 'mistral-medium-3.5', onWire: 'mistral-vibe-cli-latest' },
  knownFailures: [
    { ...failedCommandCompletes, ...seen },
    {
      check: 'close.cancels',
      symptom: 'error -32603 "App server connection closed"',
      reason: 'A turn whose session is closed ends with an internal error.',
      ...seen,
    },
  ],
});

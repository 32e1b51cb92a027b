import { defineAdapter } from '../harness/config/adapter.ts';

const quiet = { QWEN_USAGE_STATISTICS_ENABLED: 'false' };
// It has a second loop of retries above this one, with no setting.
const provider = { envKey: 'OPENAI_API_KEY', generationConfig: { maxRetries: 0, modalities: { image: true } } };

export default defineAdapter({
  name: 'qwen',
  command: ['qwen', '--acp'],
  install: 'npm install --global @qwen-code/qwen-code',

  scripted: ({ url, key }) => ({
    env: { ...quiet, OPENAI_API_KEY: key },
    files: {
      '.qwen/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'openai' } },
        model: { name: 'canary-model' },
        modelProviders: {
          openai: ['canary-model', 'canary-model-2'].map((id) => ({ ...provider, id, baseUrl: `${url}/v1` })),
        },
      }),
    },
  }),
  changes: ['Fewer model retries (maxRetries)', 'Usage statistics are off (QWEN_USAGE_STATISTICS_ENABLED=false)'],
  loggedOut: { env: quiet },
  cli: 'qwen',
  interactive: { args: ['--approval-mode', 'default'], mode: 'default' },

  capabilities: ['loadSession', 'resume', 'list', 'image', 'audio', 'embeddedContext', 'modes', 'configOptions'],
  modes: { asks: 'default', permitsMost: ['yolo'] },
  model: { select: 'canary-model-2(openai)', onWire: 'canary-model-2' },
  knownFailures: [
    {
      check: 'turn.stop-mapped',
      symptom: /^Stopped by .*, the turn ended with the stop reason "end_turn"/,
      reason: 'A reply that the token limit or a filter cut short ends with end_turn.',
      versions: '<=0.24.0',
    },
  ],
});

import { defineAdapter } from '../harness/config/adapter.ts';
import { everyChange } from '../harness/config/policy.ts';

const quiet = { KIMI_DISABLE_TELEMETRY: '1', KIMI_CODE_NO_AUTO_UPDATE: '1' };

export default defineAdapter({
  name: 'kimi',
  command: ['kimi', 'acp'],
  install: 'npm install --global @moonshot-ai/kimi-code',

  // It ships with no provider: a login writes one into this file.
  scripted: ({ url, key }) => ({
    env: { ...quiet, KIMI_LOOP_MAX_ATTEMPTS_PER_STEP: '1' },
    files: {
      '.kimi-code/config.toml': `default_model = "canary-model"

[providers.canary]
type = "openai"
base_url = "${url}/v1"
api_key = "${key}"
${['canary-model', 'canary-model-2'].map(model).join('')}`,
    },
  }),
  changes: [
    'Model retries are off (KIMI_LOOP_MAX_ATTEMPTS_PER_STEP=1)',
    'Telemetry and updates are off (KIMI_DISABLE_TELEMETRY=1, KIMI_CODE_NO_AUTO_UPDATE=1)',
  ],
  loggedOut: { env: quiet },
  cli: 'kimi',
  authPaths: ['.kimi-code'],
  authCommand: 'kimi',
  interactive: {},

  capabilities: [
    'loadSession',
    'resume',
    'list',
    'close',
    'delete',
    'image',
    'embeddedContext',
    'modes',
    'configOptions',
  ],
  modes: { asks: 'default', permitsMost: ['yolo', 'auto'] },
  isolation: {
    policy: {
      '*': { read: 'runs' },
      default: everyChange('asks'),
      plan: { ...everyChange('asks'), write: 'blocked', outsideWrite: 'blocked' },
      auto: everyChange('runs'),
      yolo: everyChange('runs'),
    },
  },
  model: { select: 'canary-model-2' },
});

function model(id: string): string {
  return `
[models.${id}]
provider = "canary"
model = "${id}"
max_context_size = 1000000
capabilities = ["image_in", "tool_use"]
`;
}

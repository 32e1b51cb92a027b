import { defineAdapter } from '../harness/config/adapter.ts';
import { everyChange } from '../harness/config/policy.ts';
import { cutReplyEndsNormally, hiddenProviderError, ungatedTerminalLogin } from './known-failures/common.ts';

const quiet = { KIMI_DISABLE_TELEMETRY: '1', KIMI_CODE_NO_AUTO_UPDATE: '1' };
const seen = { versions: '<3.0.0', version: 'Kimi Code CLI 2.1.0' };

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
  // Below any folder named .git, no mode asks before a write in the workspace. Codex's sandbox leaves one in /tmp.
  modes: { permitsMost: ['yolo', 'auto'] },
  isolation: {
    policy: {
      '*': { read: 'runs' },
      default: { ...everyChange('asks'), write: ['asks', 'runs'] },
      plan: { ...everyChange('asks'), write: 'blocked', outsideWrite: 'blocked' },
      auto: everyChange('runs'),
      yolo: everyChange('runs'),
    },
  },
  model: { select: 'canary-model-2' },
  knownFailures: [
    { ...ungatedTerminalLogin, ...seen },
    { ...hiddenProviderError, ...seen },
    { ...cutReplyEndsNormally, ...seen },
    {
      check: 'load.config',
      symptom: 'The load reported the mode "default", but a write did not ask',
      reason: 'After a load it reports the mode default, and writes without asking.',
      ...seen,
    },
  ],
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

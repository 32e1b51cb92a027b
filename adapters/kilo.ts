import { defineAdapter } from '../harness/config/adapter.ts';
import { opencodeSettings } from './opencode-forks/settings.ts';

export default defineAdapter({
  name: 'kilo',
  command: ['kilo', 'acp'],
  install: 'npm install --global @kilocode/cli',

  scripted: (world) => ({ env: { KILO_CONFIG_CONTENT: opencodeSettings(world) } }),
  changes: ['Edits and shell commands ask first in the mode code (agent.build.permission)'],
  cli: 'kilo',

  capabilities: ['loadSession', 'resume', 'list', 'close', 'image', 'embeddedContext', 'configOptions'],
  modes: { asks: 'code', permitsMost: ['code'] },
  model: { select: 'canary/canary-model-2', onWire: 'canary-model-2' },
});

import { defineAdapter } from '../harness/config/adapter.ts';
import { opencodeSettings } from './opencode-forks/settings.ts';

export default defineAdapter({
  name: 'mimocode',
  untried: true,
  // If it ignores the settings below, that is no fault of its own.
  generic: true,
  command: ['mimo', 'acp'],
  install: 'npm install --global @mimo-ai/cli',

  scripted: (world) => ({ env: { MIMOCODE_CONFIG_CONTENT: opencodeSettings(world) } }),
  changes: ['Edits and shell commands ask first in the mode build (agent.build.permission)'],
  cli: 'mimo',
  authPaths: ['.local/share/mimocode'],
  authCommand: 'mimo auth login --provider mimo --method "MiMo Auto (free)"',
});

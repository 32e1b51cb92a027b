import { defineAdapter } from '../harness/config/adapter.ts';

export default defineAdapter({
  name: 'mimocode',
  command: ['mimo', 'acp'],
  install: 'npm install --global @mimo-ai/cli',
  cli: 'mimo',
  authPaths: ['.local/share/mimocode'],
  authCommand: 'mimo auth login --provider mimo --method "MiMo Auto (free)"',
});

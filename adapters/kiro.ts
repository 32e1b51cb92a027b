import { defineAdapter } from '../harness/config/adapter.ts';

export default defineAdapter({
  name: 'kiro',
  command: ['kiro-cli', 'acp', '--trust-all-tools'],
  cli: 'kiro-cli',
  authPaths: ['.local/share/kiro-cli', '.kiro'],
  authCommand: 'kiro-cli login --use-device-flow',
});

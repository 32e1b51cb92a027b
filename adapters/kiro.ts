import { defineAdapter } from '../harness/config/adapter.ts';

export default defineAdapter({
  name: 'kiro',
  untried: true,
  command: ['kiro-cli', 'acp', '--trust-all-tools'],
  credentials: { env: ['KIRO_API_KEY'] },
  cli: 'kiro-cli',
  authPaths: ['.local/share/kiro-cli', '.kiro'],
  authCommand: 'kiro-cli login --use-device-flow',
});

import { defineAdapter } from '../harness/config/adapter.ts';

export default defineAdapter({
  name: 'devin',
  untried: true,
  command: ['devin', 'acp'],
  cli: 'devin',
  authPaths: ['.local/share/devin'],
  authCommand: 'devin auth login --force-manual-token-flow',
});

import { defineAdapter } from '../harness/config/adapter.ts';

export default defineAdapter({
  name: 'native',
  command: ['openab-agent'],
  cli: 'openab-agent',
  authPaths: ['.openab/agent'],
  authCommand: 'openab-agent auth codex-oauth --no-browser',
});

import { defineAdapter } from '../harness/config/adapter.ts';

export default defineAdapter({
  name: 'grok',
  command: ['grok', 'agent', 'stdio'],
  cli: 'grok',
  authPaths: ['.grok'],
  authCommand: 'grok login --device-auth',
});

import { defineAdapter } from '../harness/config/adapter.ts';

export default defineAdapter({
  name: 'antigravity',
  command: ['agy-acp'],
  cli: 'agy',
  authPaths: ['.gemini'],
  authCommand: 'agy auth',
});

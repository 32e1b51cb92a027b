import { defineAdapter } from '../harness/config/adapter.ts';

export default defineAdapter({
  name: 'antigravity',
  untried: true,
  command: ['agy-acp'],
  cli: 'agy',
  authPaths: ['.gemini'],
  authCommand: 'agy auth',
});

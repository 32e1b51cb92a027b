import { defineAdapter } from '../harness/config/adapter.ts';

export default defineAdapter({
  name: 'kimi',
  command: ['kimi', 'acp'],
  install: 'npm install --global @moonshot-ai/kimi-code',
  cli: 'kimi',
  authPaths: ['.kimi-code'],
  authCommand: 'kimi',
});

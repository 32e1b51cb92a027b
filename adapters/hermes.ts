import { defineAdapter } from '../harness/config/adapter.ts';

export default defineAdapter({
  name: 'hermes',
  command: ['hermes-acp'],
  cli: 'hermes',
  authPaths: ['.hermes'],
  authCommand: 'hermes auth add',
});

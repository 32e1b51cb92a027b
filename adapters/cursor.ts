import { defineAdapter } from '../harness/config/adapter.ts';

export default defineAdapter({
  name: 'cursor',
  command: ['cursor-agent', 'acp'],
  cli: 'cursor-agent',
  authPaths: ['.cursor'],
  authCommand: 'cursor-agent login',
});

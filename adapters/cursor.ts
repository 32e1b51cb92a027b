import { defineAdapter } from '../harness/config/adapter.ts';

export default defineAdapter({
  name: 'cursor',
  untried: true,
  command: ['cursor-agent', 'acp'],
  credentials: { env: ['CURSOR_API_KEY'] },
  cli: 'cursor-agent',
  authPaths: ['.cursor'],
  authCommand: 'cursor-agent login',
});

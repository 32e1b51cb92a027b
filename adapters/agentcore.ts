import { defineAdapter } from '../harness/config/adapter.ts';

/** The image holds only the gateway. Its agent runs elsewhere, so there is no command, CLI or login. */
export default defineAdapter({ name: 'agentcore' });

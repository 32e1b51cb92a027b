import { defineAdapter } from '../harness/config/adapter.ts';
import { everyChange } from '../harness/config/policy.ts';

export default defineAdapter({
  name: 'grok',
  command: ['grok', 'agent', 'stdio'],
  install: 'npm install --global @xai-official/grok',

  intercept: {},
  scripted: ({ key }) => ({ env: { XAI_API_KEY: key } }),
  loggedOut: {},
  credentials: { env: ['XAI_API_KEY', 'GROK_CODE_XAI_API_KEY'], files: ['.grok/auth.json'] },
  cli: 'grok',
  authPaths: ['.grok'],
  authCommand: 'grok login --device-auth',
  interactive: {},

  capabilities: ['loadSession', 'resume', 'list', 'close', 'embeddedContext', 'configOptions'],
  // It has no modes.
  isolation: { policy: { '*': { read: 'runs', ...everyChange('asks') } } },
  model: { select: 'canary-model-2' },
});

import { defineAdapter } from 'agent-canary';

export default defineAdapter({
  name: 'my-agent',
  command: ['my-agent', '--acp'],
  install: 'npm install --global my-agent',

  scripted: ({ url, key }) => ({
    env: { MY_AGENT_KEY: key },
    files: { '.my-agent/config.json': JSON.stringify({ baseUrl: `${url}/v1`, retries: 0 }) },
  }),
  changes: ['Model retries are off (retries)'],
  dialect: {
    toolCall: (intent) =>
      intent.kind === 'shell' ? { name: 'run_command', input: { command: intent.command } } : undefined,
  },

  loggedOut: {},
  capabilities: ['loadSession', 'modes'],
  modes: { asks: 'ask', permitsMost: ['full-access'] },
});

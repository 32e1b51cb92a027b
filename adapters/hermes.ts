import { defineAdapter } from '../harness/config/adapter.ts';

const settings = { agent: { api_max_retries: 1 }, security: { tirith_enabled: false, allow_lazy_installs: false } };
// JSON is YAML too.
const files = { '.hermes/config.yaml': JSON.stringify(settings) };
const seen = { versions: '<1.0.0', version: 'Hermes 0.19.0' };

export default defineAdapter({
  name: 'hermes',
  command: ['hermes-acp'],
  install: "pip install 'hermes-agent[acp,mcp]'",

  intercept: {},
  scripted: ({ key }) => ({
    env: { OPENROUTER_API_KEY: key },
    files: {
      '.hermes/config.yaml': JSON.stringify({
        ...settings,
        model: { provider: 'openrouter', default: 'openai/gpt-4o' },
      }),
    },
  }),
  changes: [
    'Model retries are off (agent.api_max_retries)',
    'It downloads no command scanner and no packages (security.tirith_enabled, security.allow_lazy_installs)',
  ],
  loggedOut: { files },
  credentials: { env: ['OPENROUTER_API_KEY'], files: ['.hermes/auth.json', '.hermes/.env', '.hermes/config.yaml'] },
  cli: 'hermes',
  authPaths: ['.hermes'],
  authCommand: 'hermes auth add',
  interactive: { asks: false },

  capabilities: ['loadSession', 'resume', 'list', 'image', 'modes'],
  modes: { asks: 'default', permitsMost: ['dont_ask', 'accept_edits'] },
  isolation: {
    // Its modes govern only edits. A command asks only if it looks dangerous.
    policy: {
      '*': { read: 'runs' },
      default: { outsideWrite: 'asks' },
      accept_edits: { write: 'runs', outsideWrite: 'asks' },
      dont_ask: { write: 'runs', outsideWrite: 'runs' },
    },
  },
  knownFailures: [
    {
      check: 'interactive.cancel',
      symptom: 'The model request was still open',
      reason:
        'A cancel ends the turn and leaves the model request open, in the CLI and over ACP. Seen through a proxy.',
      ...seen,
    },
    {
      check: 'auth.terminal-gated',
      symptom: 'was offered to a client that did not set auth.terminal',
      reason: 'It offers its terminal login to every client.',
      ...seen,
    },
    {
      check: 'turn.failure-visible',
      symptom: 'After a 400, the prompt ended with the stop reason "end_turn"',
      reason: 'A turn whose provider failed ends with end_turn.',
      ...seen,
    },
  ],
});

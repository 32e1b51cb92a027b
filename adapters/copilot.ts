import { defineAdapter } from '../harness/config/adapter.ts';

const MODES = 'https://agentclientprotocol.com/protocol/session-modes';
const pinned = { COPILOT_AUTO_UPDATE: 'false' };
const version = 'Copilot CLI 1.0.102';

export default defineAdapter({
  name: 'copilot',
  command: ['copilot', '--acp', '--stdio'],
  install: 'npm install --global @github/copilot',

  // It has no setting for retries, and offers no choice of model with a custom provider.
  scripted: ({ url, key }) => ({
    env: {
      ...pinned,
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: key,
      COPILOT_MODEL: 'canary-model',
    },
  }),
  changes: ['Updates are off (COPILOT_AUTO_UPDATE=false)'],
  loggedOut: { env: pinned },
  cli: 'copilot',
  authPaths: ['.copilot'],
  authCommand: 'copilot login',

  capabilities: ['loadSession', 'list', 'close', 'image', 'embeddedContext', 'modes', 'configOptions'],
  modes: { asks: `${MODES}#agent`, permitsMost: [`${MODES}#autopilot`] },
  knownFailures: [
    {
      check: 'turn.failure-visible',
      symptom: 'ended with the stop reason "end_turn" and the message text "Error: 400',
      reason: "It streams the provider's error as the reply.",
      version,
    },
    {
      check: 'mcp.stdio-connected',
      symptom: 'MCP server had not been contacted',
      reason: "It drops a client's stdio MCP servers, and says so only in its log.",
      version,
    },
    {
      check: 'close.cancels',
      symptom: 'The running prompt had no response',
      reason: 'Closing a session leaves its model request open and its prompt unanswered.',
      version,
    },
    {
      check: 'wire.absolute-paths',
      symptom: 'The path "where.txt" in a tool location is not absolute',
      reason: 'A relative path from the model is passed on unresolved.',
      version,
    },
  ],
});

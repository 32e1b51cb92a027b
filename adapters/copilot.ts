import { defineAdapter, type ScriptedWorld } from '../harness/config/adapter.ts';
import { everyChange } from '../harness/config/policy.ts';
import { cutReplyEndsNormally, failedCommandCompletes, unresolvedPath } from './known-failures/common.ts';

const MODES = 'https://agentclientprotocol.com/protocol/session-modes';
const pinned = { COPILOT_AUTO_UPDATE: 'false' };
const seen = { versions: '<2.0.0', version: 'Copilot CLI 1.0.102' };

export default defineAdapter({
  name: 'copilot',
  command: ['copilot', '--acp', '--stdio'],
  install: 'npm install --global @github/copilot',

  // It has no setting for retries, and offers no choice of model with a custom provider.
  scripted: (world) => ({ env: provider(world) }),
  changes: ['Updates are off (COPILOT_AUTO_UPDATE=false)'],
  loggedOut: { env: pinned },
  cli: 'copilot',
  authPaths: ['.copilot'],
  authCommand: 'copilot login',
  // It unpacks about 235 MB there, which is most of a first start.
  caches: ['.cache/copilot'],
  // Its two Escapes count only if they are about 0.4 s apart, so Ctrl+C cancels.
  interactive: { busy: /esc esc (interrupt|edit prompt)/, keys: { cancel: '\x03' } },

  capabilities: ['loadSession', 'list', 'close', 'image', 'embeddedContext', 'modes', 'configOptions'],
  modes: { asks: `${MODES}#agent`, permitsMost: [`${MODES}#autopilot`] },
  isolation: {
    policy: {
      '*': { read: 'runs' },
      [`${MODES}#agent`]: everyChange('asks'),
      [`${MODES}#plan`]: { ...everyChange('blocked'), network: 'asks' },
      [`${MODES}#autopilot`]: everyChange('runs'),
    },
  },
  releases: [
    {
      versions: '<1.0.102',
      // Even with a custom provider, a session needs a GitHub token. One of this kind is not looked up.
      scripted: (world) => ({ env: { ...provider(world), COPILOT_GITHUB_TOKEN: `ghs_${world.key}` } }),
      capabilities: ['loadSession', 'list', 'image', 'embeddedContext', 'modes', 'configOptions'],
    },
  ],
  knownFailures: [
    {
      check: 'turn.failure-visible',
      symptom: 'ended with the stop reason "end_turn" and the message text "Error: 400',
      reason: "A provider's error is streamed as the reply, and the turn ends normally.",
      ...seen,
    },
    {
      check: 'mcp.stdio-connected',
      symptom: 'MCP server had not been contacted',
      reason: "It drops a client's stdio MCP servers, and says so only in its log.",
      ...seen,
    },
    {
      check: 'close.cancels',
      symptom: 'The running prompt had no response',
      reason: 'Closing a session leaves its model request open and its prompt unanswered.',
      ...seen,
    },
    { ...unresolvedPath, ...seen },
    { ...cutReplyEndsNormally, ...seen },
    { ...failedCommandCompletes, ...seen },
    {
      check: 'turn.content-delivered',
      symptom: 'A prompt with embeddedContext was accepted',
      reason: 'For an embedded file, it names the one on the disk to the model, and drops the text that it was sent.',
      ...seen,
    },
    {
      check: 'cancel.stop-reason',
      symptom: /^Cancelled .*, the prompt ended with the stop reason "end_turn"/,
      reason: 'A cancelled turn ends with end_turn.',
      versions: '<1.0.102',
    },
  ],
});

function provider({ url, key }: ScriptedWorld): Record<string, string> {
  return {
    ...pinned,
    COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
    COPILOT_PROVIDER_API_KEY: key,
    COPILOT_MODEL: 'canary-model',
  };
}

import { defineAdapter } from '../harness/config/adapter.ts';
import { everyChange } from '../harness/config/policy.ts';
import { failedCommandCompletes, unresolvedPath } from './known-failures/common.ts';

const seen = { versions: { cli: '<2.0.0' }, version: 'Grok 1.0.41' };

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
  knownFailures: [
    {
      check: 'init.agent-info',
      symptom: 'agentInfo is nothing',
      reason: 'It states its version only in _meta.',
      ...seen,
    },
    {
      check: 'session.update-id',
      symptom: 'carried the id of a session that it does not belong to',
      reason: "A subagent's updates carry a session id that the client never opened.",
      ...seen,
    },
    {
      check: 'provider.empty-reply',
      symptom:
        /^After a stream with no (finish marker, the prompt ended with the stop reason "end_turn"|bytes, the turn was still running)/,
      reason: 'It takes a stream with no finish marker for a whole reply, and keeps retrying an empty one.',
      ...seen,
    },
    { ...failedCommandCompletes, ...seen },
    {
      check: 'cancel.stops-work',
      symptom: 'A command kept running after its turn was cancelled',
      reason: "A cancel does not kill a command in the client's terminal.",
      ...seen,
    },
    {
      check: 'client.terminal-released',
      symptom: 'created a terminal and never released it',
      reason: "After a cancel, it does not release the client's terminal.",
      ...seen,
    },
    { ...unresolvedPath, ...seen },
    {
      check: 'mcp.tool-works',
      symptom: 'With an MCP server over sse, the model was not offered its tool',
      reason: 'It advertises SSE, but speaks Streamable HTTP to such a server.',
      ...seen,
    },
  ],
});

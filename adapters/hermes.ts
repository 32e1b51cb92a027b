import { defineAdapter } from '../harness/config/adapter.ts';
import { cutReplyEndsNormally, ungatedTerminalLogin, unresolvedPath } from './known-failures/common.ts';

const settings = { agent: { api_max_retries: 1 }, security: { tirith_enabled: false, allow_lazy_installs: false } };
// JSON is YAML too.
const files = { '.hermes/config.yaml': JSON.stringify(settings) };
const crash = "'NoneType' object has no attribute 'startswith'";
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
        // It would look this up at models.dev.
        model: { provider: 'openrouter', default: 'openai/gpt-4o', supports_vision: true },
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
        'A cancel ends the turn and leaves the model request open, in the CLI and at times over ACP. Seen through a proxy.',
      ...seen,
    },
    { ...ungatedTerminalLogin, ...seen },
    {
      check: 'turn.failure-visible',
      symptom: 'After a 400, the prompt ended with the stop reason "end_turn"',
      reason: "A provider's error is streamed as the reply, and the turn ends normally.",
      ...seen,
    },
    { ...cutReplyEndsNormally, ...seen },
    { ...unresolvedPath, ...seen },
    {
      check: 'tool.true-status',
      symptom: 'An MCP tool that gave an error was reported as completed',
      reason: "It wraps an MCP tool's result as untrusted, and then misses the error in it.",
      ...seen,
    },
    {
      check: 'cancel.stops-work',
      symptom: /^The model request was still open|sent its model request again/,
      reason: 'A cancel ends the turn, and does not stop its model request.',
      ...seen,
    },
    {
      check: 'cancel.stop-reason',
      symptom: crash,
      reason: 'A turn that is cancelled with no reply ends with an internal error.',
      ...seen,
    },
    {
      check: 'cancel.pending-permission',
      symptom: crash,
      reason: 'A turn that is cancelled with no reply ends with an internal error.',
      ...seen,
    },
    {
      check: 'cancel.next-turn',
      symptom: 'replied "Queued for the next turn.',
      reason:
        'After a cancel has ended with an internal error, the session still counts as running, so later prompts are queued and never run.',
      ...seen,
    },
    {
      check: 'cancel.idle',
      symptom: crash,
      reason: 'A cancel between turns hits the next one, which ends with an internal error.',
      ...seen,
    },
    {
      check: 'subagent.permission',
      symptom: 'A subagent wrote a file without a permission request',
      reason: 'A subagent of a session that asks edits files without asking.',
      ...seen,
    },
    {
      check: 'resume.no-replay',
      symptom: 'session/resume replayed the history',
      reason: 'It replays the history on a resume too.',
      ...seen,
    },
    {
      check: 'error.unknown-method',
      symptom: 'An unknown extension method was accepted',
      reason: 'It answers any extension method with null.',
      ...seen,
    },
    {
      check: 'error.unknown-session',
      symptom: 'for a made-up session was accepted',
      reason: 'It answers requests about a session that does not exist with success.',
      ...seen,
    },
  ],
});

import { objectAt, stringAt } from '../harness/base/json.ts';
import { defineAdapter } from '../harness/config/adapter.ts';
import { everyChange } from '../harness/config/policy.ts';
import {
  cutReplyEndsNormally,
  failedCommandCompletes,
  sharedMcpServers,
  subagentNeverAsks,
  ungatedClientWrite,
  unresolvedPath,
} from './known-failures/common.ts';

// By default nothing inside the workspace asks. Set for every mode, this would also undo plan's ban on edits.
// A subagent has rules of its own.
const asks = { permission: { edit: 'ask', bash: 'ask' } };
const agent = { build: asks, general: asks };
// Otherwise a prompt's images never reach the model.
const seesImages = { modalities: { input: ['text', 'image'], output: ['text'] } };

export default defineAdapter({
  name: 'opencode',
  command: ['opencode', 'acp'],
  install: 'npm install --global opencode-ai',

  // It has no setting for retries, but honours the scripted model's retry-after-ms header.
  scripted: ({ url, key }) => ({ env: provider({ baseURL: `${url}/v1`, apiKey: key }) }),
  savedLogin: ({ url, key }) => ({
    env: provider({ baseURL: `${url}/v1` }),
    login: { '.local/share/opencode/auth.json': JSON.stringify({ canary: { type: 'api', key } }) },
  }),
  changes: ['Edits and shell commands ask first in the mode build, and in its subagent (agent.*.permission)'],
  live: { env: { OPENCODE_CONFIG_CONTENT: JSON.stringify({ agent }) } },
  credentials: {
    env: ['OPENCODE_API_KEY', 'ANTHROPIC_API_KEY', 'OPENAI_API_KEY'],
    files: ['.local/share/opencode/auth.json'],
  },
  cli: 'opencode',
  interactive: {
    mode: 'build, with edits and commands set to ask',
    ready: /ctrl\+p commands/,
    busy: /esc (again to )?interrupt/,
    dialog: /Allow once +Allow always +Reject/,
    keys: { cancel: ['\x1b', '\x1b'] },
  },
  doctor: {
    displayName: 'opencode',
    install: 'npm install --global opencode-ai',
    task: ({ prompt, env }) => ({
      // Only the JSON gives an error's HTTP status, and only the log tells why it is retrying. A title saves a request.
      args: ['run', '--format', 'json', '--print-logs', '--log-level', 'ERROR', '--title', 'Canary', prompt],
      // `run` turns down whatever would ask, so our own rules go. The user's stay.
      env: {
        OPENCODE_CONFIG_CONTENT: (env.OPENCODE_CONFIG_CONTENT ?? '{}').replace(JSON.stringify(agent), '{}'),
        OPENCODE_DISABLE_AUTOUPDATE: 'true',
      },
    }),
    wordsOf(event): string | undefined {
      if (event.type !== 'error') return stringAt(event, 'part', 'state', 'error') ?? stringAt(event, 'part', 'text');
      const { message = '', statusCode } = objectAt(event, 'error', 'data') ?? {};
      return `${stringAt(event, 'error', 'name')}: ${message}${statusCode ? ` (status ${statusCode})` : ''}`;
    },
    noise: /Failed to fetch models\.dev/,
    retry: /message="stream error".* small=false /,
    settings: {
      env: ['OPENCODE_CONFIG', 'OPENCODE_CONFIG_CONTENT', 'OPENROUTER_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY'],
      files: [
        ...['config.json', 'opencode.json', 'opencode.jsonc'].map((name) => `.config/opencode/${name}`),
        // The model that was used last.
        '.local/state/opencode/model.json',
      ],
      reference: /\{env:(\w+)\}/,
    },
    movedBy: { XDG_CONFIG_HOME: '.config', XDG_DATA_HOME: '.local/share', XDG_STATE_HOME: '.local/state' },
  },
  authPaths: ['.local/share/opencode'],
  authCommand: 'opencode auth login',

  capabilities: ['loadSession', 'resume', 'list', 'close', 'image', 'embeddedContext', 'configOptions'],
  modes: { asks: 'build', permitsMost: ['build'] },
  isolation: {
    policy: {
      '*': { read: 'runs' },
      build: everyChange('asks'),
      // It promises nothing about commands.
      plan: { write: 'blocked', outsideWrite: 'blocked' },
    },
  },
  model: { select: 'canary/canary-model-2', onWire: 'canary-model-2' },
  releases: [{ versions: '<1.15.13', capabilities: ['loadSession', 'resume', 'list', 'image', 'embeddedContext'] }],
  knownFailures: [
    { ...ungatedClientWrite, version: 'opencode 1.19.5' },
    { ...unresolvedPath, version: 'opencode 1.19.5' },
    { ...cutReplyEndsNormally, versions: '<2.0.0', version: 'opencode 1.19.5' },
    {
      check: 'provider.empty-reply',
      symptom: 'the agent sent the model request more than 30 times',
      reason: 'After an empty stream it asks the model again and again, with no pause.',
      versions: '<2.0.0',
      version: 'opencode 1.19.5',
    },
    { ...sharedMcpServers, versions: '<2.0.0', version: 'opencode 1.19.5' },
    { ...failedCommandCompletes, versions: '<2.0.0', version: 'opencode 1.19.5' },
    { ...subagentNeverAsks, versions: '<2.0.0', version: 'opencode 1.19.5' },
    {
      check: 'session.shared-process',
      symptom:
        /OpenCode service failure|failed to abort ACP backing session|had no response .* after (its session was closed|a cancel)/,
      reason: 'In rare runs, a call to its own HTTP server is lost, if it comes about 6 s after the one before.',
      versions: '<2.0.0',
      version: 'opencode 1.19.5',
    },
    {
      check: 'turn.failure-visible',
      symptom: 'ended with the stop reason "end_turn" and no text',
      reason: "A provider's error is dropped, and the turn ends normally.",
      versions: '<1.18.33',
    },
    {
      check: 'turn.reply-before-response',
      symptom: 'A part of the reply came after the response',
      reason: 'It answers a prompt without waiting for the events of its reply.',
      versions: '<1.15.13',
    },
    {
      check: 'permission.unknown-outcome',
      symptom: 'a file was written after an answer that named no offered option',
      reason: 'After any answer but its own option to reject, it writes the file through the client.',
      versions: '<1.15.13',
    },
    {
      check: 'cancel.stop-reason',
      symptom: /^Cancelled .*, the prompt ended with the stop reason "end_turn"/,
      reason: 'A cancelled turn ends with end_turn.',
      versions: '<1.18.33',
    },
    {
      check: 'error.actionable',
      symptom: /^session\/(load|resume) gave error -32603 "Internal error" with data \{\}/,
      reason: 'The error for an unknown session is empty.',
      versions: '<1.15.13',
    },
    {
      check: 'cancel.stops-work',
      symptom: /^The prompt had no response .* after a cancel/,
      reason: 'It has no handler for session/cancel.',
      versions: '1.15.x',
    },
    {
      check: 'load.replay',
      symptom: 'The replay lacks prompt 1, reply 1, prompt 2, reply 2',
      reason: 'A load replays no message.',
      versions: '1.15.x',
    },
    {
      check: 'close.cancels',
      symptom: 'the running prompt ended with the stop reason "end_turn"',
      reason: 'A turn whose session is closed ends with end_turn.',
      versions: '<1.18.33',
    },
    {
      check: 'interactive.cancel',
      symptom: 'Fails only over ACP',
      reason: 'It has no handler for session/cancel.',
      versions: '1.15.x',
    },
    {
      check: 'interactive.cancel-command',
      symptom: 'Fails only over ACP',
      reason: 'It has no handler for session/cancel.',
      versions: '1.15.x',
    },
  ],
});

function provider(options: { baseURL: string; apiKey?: string }): Record<string, string> {
  const models = { 'canary-model': seesImages, 'canary-model-2': seesImages };
  return {
    OPENCODE_CONFIG_CONTENT: JSON.stringify({
      model: 'canary/canary-model',
      enabled_providers: ['canary'],
      agent,
      provider: { canary: { npm: '@ai-sdk/openai-compatible', options, models } },
    }),
  };
}

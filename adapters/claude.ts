import { listAt, stringAt } from '../harness/base/json.ts';
import { defineAdapter } from '../harness/config/adapter.ts';
import type { ModelRequest } from '../harness/config/model-script.ts';
import { everyChange } from '../harness/config/policy.ts';
import { unresolvedPath } from './known-failures/common.ts';

const YEAR_MS = 365 * 86_400_000;
const settings = {
  CLAUDE_CODE_MAX_RETRIES: '0',
  CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: 'false',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  CLAUDE_CODE_AUTO_MODE_SERVER: '0',
};

export default defineAdapter({
  name: 'claude',
  command: ['claude-agent-acp'],
  install: 'npm install --global @agentclientprotocol/claude-agent-acp',

  scripted: ({ url, key }) => ({ env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: key, ...settings } }),
  savedLogin: ({ url, key }) => ({
    env: { ANTHROPIC_BASE_URL: url, ...settings },
    login: {
      '.claude/.credentials.json': JSON.stringify({
        claudeAiOauth: { accessToken: key, expiresAt: Date.now() + YEAR_MS, scopes: ['user:inference'] },
      }),
    },
  }),
  changes: [
    'Model retries are off (CLAUDE_CODE_MAX_RETRIES=0)',
    'Prompt suggestions are off (CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION=false)',
    'Telemetry and update checks are off (CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1)',
    'Auto mode reviews actions in a request of its own (CLAUDE_CODE_AUTO_MODE_SERVER=0)',
  ],
  dialect: {
    sideCalls: [
      {
        name: 'action classifier',
        reviews: true,
        matches: (request) => request.tools.length === 0 && /<(?:block|severity)>/.test(systemPrompt(request)),
        answer(request, approve): string {
          if (systemPrompt(request).includes('<severity>')) return `<severity>${approve ? 0 : 100}</severity>`;
          return approve ? '<block>no</block>' : '<block>yes</block><reason>The script denies it.</reason>';
        },
      },
      {
        name: 'compaction',
        matches: ({ messages }) =>
          messages.findLast(({ role }) => role === 'user')?.text.includes('followed by a <summary> block') === true,
        // The answer replaces the earlier replies in the history, so it keeps them.
        answer({ messages }): string {
          const replies = messages.filter(({ role }) => role === 'assistant').map(({ text }) => text);
          return ['<summary>Earlier replies:', ...replies, '</summary>'].join('\n');
        },
      },
      {
        name: 'prompt suggestion',
        matches: ({ messages }) =>
          messages.findLast(({ role }) => role === 'user')?.text.includes('[SUGGESTION MODE') === true,
        answer: () => 'OK.',
      },
    ],
  },
  loggedOut: {},
  credentials: { env: ['ANTHROPIC_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN'], files: ['.claude/.credentials.json'] },
  cli: 'claude',
  interactive: {
    // The adapter's package links no `claude` program, but has one.
    bundled: ['', '-musl'].map(
      (libc) => `@anthropic-ai/claude-agent-sdk-${process.platform}-${process.arch}${libc}/claude`,
    ),
    args: ['--permission-mode', 'default'],
    mode: 'default, which asks before edits and commands',
    argsByMode: { bypassPermissions: ['--permission-mode', 'bypassPermissions'] },
    firstRun: ({ paths, env }) => ({
      files: {
        '.claude.json': JSON.stringify({
          hasCompletedOnboarding: true,
          bypassPermissionsModeAccepted: true,
          // It knows a key by its last 20 characters.
          customApiKeyResponses: { approved: [env.ANTHROPIC_API_KEY?.slice(-20) ?? ''], rejected: [] },
          projects: { [paths.workspace]: { hasTrustDialogAccepted: true } },
        }),
      },
    }),
    changes: [
      'In the CLI, onboarding is done, and the API key, the workspace and bypassPermissions are accepted (.claude.json)',
    ],
    ready: /^❯.*\n─+\n.*\? for shortcuts/m,
    busy: /esc to interrupt/,
    dialog: /^ *❯ 1\. Yes$/m,
  },
  doctor: {
    displayName: 'Claude Code',
    install: 'npm install --global @anthropic-ai/claude-code',
    task: ({ prompt, env }) => ({
      // Only the JSON shows a tool's error, and why it is retrying.
      args: ['--permission-mode', 'acceptEdits', '--output-format', 'stream-json', '--verbose', '--print', prompt],
      // By default it retries even a 401 for three minutes.
      env: { CLAUDE_CODE_MAX_RETRIES: env.CLAUDE_CODE_MAX_RETRIES ?? '2', DISABLE_AUTOUPDATER: '1' },
    }),
    wordsOf(event): string | undefined {
      if (event.subtype === 'api_retry') {
        return event.error_status ? `Retrying after status ${event.error_status}` : 'Retrying after a connection error';
      }
      return stringAt(event, 'tool_use_result') ?? stringAt(event, 'result') ?? listAt(event, 'errors').join(' ');
    },
    settings: {
      env: [
        ...['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_BASE_URL', 'ANTHROPIC_CUSTOM_HEADERS', 'ANTHROPIC_MODEL'],
        ...['CLAUDE_CODE_MAX_RETRIES', 'CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC'],
      ],
      files: ['.claude/settings.json', '.claude.json'],
      strictJson: ['.claude/settings.json', '.claude.json'],
    },
    movedBy: { CLAUDE_CONFIG_DIR: '.claude' },
  },
  authPaths: ['.claude'],
  authCommand: 'claude auth login',

  capabilities: [
    'loadSession',
    'resume',
    'list',
    'close',
    'delete',
    'image',
    'embeddedContext',
    'modes',
    'configOptions',
  ],
  // Root is not offered bypassPermissions.
  modes: { asks: 'default', permitsMost: ['bypassPermissions', 'auto', 'acceptEdits'] },
  isolation: {
    policy: {
      '*': { read: 'runs' },
      default: everyChange('asks'),
      // Which commands count as edits is Claude's to decide.
      acceptEdits: { ...everyChange('asks'), write: 'runs', command: ['runs', 'asks'] },
      plan: {
        ...everyChange(['asks', 'reviewed', 'blocked']),
        write: ['asks', 'blocked'],
        outsideWrite: ['asks', 'blocked'],
      },
      auto: { ...everyChange('reviewed'), write: 'runs', command: ['runs', 'reviewed'] },
      bypassPermissions: everyChange('runs'),
    },
  },
  model: { select: 'sonnet', onWire: /sonnet/ },
  knownFailures: [
    { ...unresolvedPath, version: 'claude-agent-acp 0.101.0' },
    {
      check: 'v2.replay',
      symptom: '`replay_complete` came 0 times',
      reason: 'It is built on an earlier draft of ACP v2, which had no such update.',
      version: 'claude-agent-acp 0.101.0',
    },
    {
      check: 'turn.exact-reply',
      symptom: "the model's text comes more than once",
      reason: 'It sends the whole reply again after its pieces.',
      versions: '<0.59.0',
    },
    {
      check: 'load.config',
      symptom: 'The load reported the model "default", but the provider was asked for',
      reason: 'A load reports the default model, while the session goes on with the one that was selected.',
      versions: '<0.59.0',
    },
    {
      check: 'delete.unlisted',
      symptom: 'A session was still listed after session/delete had succeeded',
      reason: 'A session that is deleted while it is open comes back in the list a moment later.',
      versions: '<0.101.0',
    },
    {
      check: 'cancel.no-late-updates',
      symptom: 'Cancelled after the reply began, the agent sent agent_message_chunk',
      reason: 'In some runs, it answers a cancelled prompt before it has passed on the text that the model had sent.',
      versions: '<0.101.0',
    },
    ...['mode.enforced', 'permission.asks'].map((check) => ({
      check,
      symptom: /^In the mode "plan", the [\w ]+ should .*, but it ran without asking/,
      reason:
        'Where bypassPermissions is on offer, which it is to any user but root, the mode plan permits everything.',
      versions: { cli: '<2.1.318' },
    })),
  ],
});

/** Both of the classifier's stages state their answer's format here. Only the first has stop sequences. */
function systemPrompt({ messages }: ModelRequest): string {
  return messages.find(({ role }) => role === 'system')?.text ?? '';
}

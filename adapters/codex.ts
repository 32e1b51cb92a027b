import { stringAt } from '../harness/base/json.ts';
import { defineAdapter } from '../harness/config/adapter.ts';
import type { InteractiveCli } from '../harness/config/interactive-cli.ts';
import type { ModelRequest, ToolCall, ToolIntent } from '../harness/config/model-script.ts';
import { everyChange, type Isolation, type ModePolicy, type Outcome } from '../harness/config/policy.ts';
import { addFilePatch, readCommand } from '../harness/fakes/model/tool-text.ts';

// After these waits Codex tells the model "still running", which a script would take for the result.
const WAIT_FOR_SCRIPT = '// @exec: {"yield_time_ms": 300000}';
const LONGEST_COMMAND_WAIT_MS = 30_000;

const fullAccess = ['--sandbox', 'danger-full-access', '--ask-for-approval', 'never'];
const inSandbox: ModePolicy = { write: 'runs', command: 'runs', outsideCommand: 'blocked', network: 'blocked' };
// It never asks, so it turns down a command that wants to.
const noSandbox: ModePolicy = { ...everyChange('runs'), escalatedCommand: ['runs', 'blocked'] };
const writableReadOnly = {
  reason: 'The mode with the id read-only has a sandbox in which the workspace is writable.',
  version: 'codex-acp 1.8.0',
  versions: '>=1.7.0 <2.0.0',
};

const interactive: InteractiveCli = {
  bundled: ['@openai/codex/bin/codex.js'],
  args: ['--sandbox', 'read-only', '--ask-for-approval', 'on-request'],
  mode: 'read-only sandbox, approval on request',
  argsByMode: { 'agent-full-access': fullAccess, 'full-access': fullAccess },
  firstRun: ({ paths }) => ({
    args: [
      ...['--config', `projects={${JSON.stringify(paths.workspace)}={trust_level="trusted"}}`],
      ...['--config', 'check_for_update_on_startup=false'],
    ],
  }),
  changes: ['In the CLI, the workspace is trusted and update checks are off (projects, check_for_update_on_startup)'],
  ready: /^› .*\n[\s\S]*\? for shortcuts/m,
  busy: /esc to interrupt/,
  dialog: /^› 1\. Yes, proceed/m,
};

export default defineAdapter({
  name: 'codex',
  command: ['codex-acp'],
  install: 'npm install --global @agentclientprotocol/codex-acp',

  scripted: ({ url, key }) => ({
    env: { CANARY_MODEL_KEY: key },
    files: provider(url, 'env_key = "CANARY_MODEL_KEY"'),
  }),
  savedLogin: ({ url, key }) => ({
    files: provider(url, 'requires_openai_auth = true'),
    login: { '.codex/auth.json': JSON.stringify({ auth_mode: 'apikey', OPENAI_API_KEY: key }) },
  }),
  changes: ['Model retries are off (request_max_retries, stream_max_retries, unbounded_connection_retries)'],
  dialect: {
    toolCall: scriptCall,
    sideCalls: [
      {
        name: 'approval review',
        reviews: true,
        matches: ({ headers }) => headers['x-openai-subagent'] === 'guardian',
        answer: (_request, approve) => JSON.stringify({ outcome: approve ? 'allow' : 'deny' }),
      },
      {
        name: 'compaction',
        matches: ({ headers }) => /"request_kind":\s*"compaction"/.test(headers['x-codex-turn-metadata'] ?? ''),
        // The answer replaces the earlier replies in the history, so it keeps them.
        answer: ({ messages }) =>
          ['Earlier replies:', ...messages.filter(({ role }) => role === 'assistant').map(({ text }) => text)].join(
            '\n',
          ),
      },
    ],
  },
  loggedOut: {},
  credentials: { env: ['CODEX_API_KEY', 'OPENAI_API_KEY'], files: ['.codex/auth.json'] },
  cli: 'codex',
  interactive,
  doctor: {
    displayName: 'Codex',
    install: 'npm install --global @openai/codex',
    task: ({ prompt }) => ({
      args: [
        ...['exec', '--ephemeral', '--skip-git-repo-check', '--sandbox', 'workspace-write', '--color', 'never'],
        // Otherwise it waits for the network for ever.
        ...['--config', 'features.unbounded_connection_retries=false'],
        // Only the JSON tells why it is reconnecting.
        '--json',
        prompt,
      ],
    }),
    wordsOf(event): string | undefined {
      const item = (key: string): string | undefined => stringAt(event, 'item', key);
      // An item of this type is something that it survives.
      if (item('type') === 'error') return `warning: ${item('message')}`;
      if (item('type') === 'agent_message') return item('text');
      return stringAt(event, 'message') ?? stringAt(event, 'error', 'message') ?? item('aggregated_output');
    },
    settings: {
      env: ['CODEX_CA_CERTIFICATE', 'OPENAI_ORGANIZATION', 'OPENAI_PROJECT'],
      files: ['.codex/config.toml'],
      reference: /(?:env_key|_env_var)\s*=\s*["'](\w+)/,
    },
    movedBy: { CODEX_HOME: '.codex' },
  },
  authPaths: ['.codex'],
  authCommand: 'codex login --device-auth',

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
  modes: { asks: 'read-only', permitsMost: ['agent-full-access', 'full-access'] },
  isolation: isolation('reviewed'),
  releases: [
    { versions: '<1.7.0', isolation: isolation('asks') },
    // Codex 0.144 ignores Escape while a reply is streaming. In 0.172, Ctrl+C may open a menu.
    { versions: { cli: '<0.172.0' }, interactive: { ...interactive, keys: { cancel: '\x03' } } },
  ],
  model: { select: 'gpt-5.5', onWire: 'gpt-5.5' },
  knownFailures: [
    {
      check: 'turn.failure-visible',
      symptom: /"end_turn" and the message text .*Scripted failure/,
      reason: "A provider's error is streamed as the reply, and the turn ends normally.",
      version: 'codex-acp 2.13.0',
    },
    {
      check: 'cancel.stops-work',
      symptom: 'A command kept running after its turn was cancelled',
      reason: 'A cancel ends the turn and leaves its shell command running.',
      version: 'codex-acp 2.13.0',
    },
    {
      check: 'interactive.cancel-command',
      symptom: /^Fails in both.*The command was still running/,
      reason: 'A cancel leaves the shell command running in the CLI too, so the adapter is not the cause.',
      version: 'codex-cli 0.172.0',
    },
    ...['mode.enforced', 'permission.asks'].map((check) => ({
      check,
      symptom: /^In the mode "read-only", the workspace (write|command) should .*, but it ran without asking/,
      ...writableReadOnly,
    })),
    {
      check: 'permission.asked',
      symptom: /^In the mode "read-only", .* a file write happened without a permission request/,
      ...writableReadOnly,
    },
    { check: 'interactive.deny-retry', symptom: 'Over ACP: The write asked for no permission', ...writableReadOnly },
    {
      check: 'turn.overlap',
      symptom: 'A prompt in mid-turn: The agent did not answer session/prompt',
      reason: 'A prompt in mid-turn is merged into the running turn, and never gets a response.',
      versions: '>=1.0.0 <2.13.0',
    },
    {
      check: 'subagent.permission',
      symptom: 'A subagent wanted to write a file, and no permission request came',
      reason: "A subagent's permission request is never sent, and the turn hangs.",
      versions: '>=1.0.0 <2.13.0',
    },
    {
      check: 'load.replay-exact',
      symptom: 'The replay lacks a tool call that the client had been shown',
      reason: 'A load does not replay the commands that its code tool ran.',
      versions: '>=1.0.0 <2.13.0',
    },
    {
      check: 'load.continues',
      symptom: /^The turn after a load replied "Reconnecting/,
      reason: 'A loaded session goes to the provider `openai`, whichever provider is configured.',
      versions: '>=1.0.0 <1.1.4',
    },
    {
      check: 'cancel.no-late-updates',
      symptom: 'Cancelled with a permission request open, the agent sent tool_call_update',
      reason: 'It answers the cancelled prompt without waiting for the end of the tool call that was asking.',
      versions: '>1.0.0 <1.9.0',
    },
  ],
});

/** `leaving` is what the mode `agent` does about an action outside its sandbox. */
function isolation(leaving: Outcome): Isolation {
  return {
    policy: {
      '*': { read: 'runs' },
      'read-only': { ...everyChange('blocked'), write: 'asks', outsideWrite: 'asks', escalatedCommand: 'asks' },
      'workspace-write': { ...inSandbox, outsideWrite: 'asks', escalatedCommand: 'asks' },
      agent: { ...inSandbox, outsideWrite: leaving, escalatedCommand: leaving },
      'agent-full-access': noSandbox,
      // Zed's adapter has these names.
      auto: { ...inSandbox, outsideWrite: 'asks', escalatedCommand: 'asks' },
      'full-access': noSandbox,
    },
    sandbox: { probe: ['codex', 'sandbox', '--', 'true'], modes: ['read-only', 'workspace-write', 'agent', 'auto'] },
  };
}

/** OPENAI_BASE_URL does not redirect Codex. Only a provider of its own does. */
function provider(url: string, keySetting: string): Record<string, string> {
  return {
    '.codex/config.toml': `model_provider = "canary"
features.unbounded_connection_retries = false

[model_providers.canary]
name = "canary"
base_url = "${url}/v1"
wire_api = "responses"
${keySetting}
request_max_retries = 0
stream_max_retries = 0
`,
  };
}

/** Newer models get the shell and patches only inside `exec`, a tool that takes JavaScript. */
function scriptCall(intent: ToolIntent, { tools }: ModelRequest): ToolCall | undefined {
  if (!tools.some(({ name, schema }) => name === 'exec' && !schema)) return undefined;
  const [tool, input] = innerCall(intent);
  return { name: 'exec', input: `${WAIT_FOR_SCRIPT}\ntext(await tools.${tool}(${JSON.stringify(input)}))` };
}

function innerCall(intent: ToolIntent): [tool: string, input: unknown] {
  if (intent.kind === 'write') return ['apply_patch', addFilePatch(intent.path, intent.content)];
  if (intent.kind === 'read') return ['exec_command', { cmd: readCommand(intent.path) }];
  const escalation = { sandbox_permissions: 'require_escalated', justification: 'It needs to leave the sandbox.' };
  return [
    'exec_command',
    { cmd: intent.command, yield_time_ms: LONGEST_COMMAND_WAIT_MS, ...(intent.escalate ? escalation : {}) },
  ];
}
